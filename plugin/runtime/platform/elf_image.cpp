#include "runtime/platform/elf_image.hpp"

#include <sys/auxv.h>

#include <atomic>
#include <cstring>

#include "runtime/core/fault.hpp"
#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {

// The table is not in the public part of link_map. The kernel has told us the program's own, so we
// look for that in the program's record.
Address ElfImage::TableOf(Address record) {
  static std::atomic<std::size_t> offset{0};
  constexpr std::size_t kLeastRecord = 1 << 10;
  for (std::size_t at = sizeof(link_map); offset.load() == 0 && at < kLeastRecord;
       at += sizeof(Address)) {
    const auto table = Load<Table>(AddressOf(FirstModule()) + at);
    if (AddressOf(table.segments) == getauxval(AT_PHDR) && table.count == getauxval(AT_PHNUM)) {
      offset.store(at);
    }
  }
  static constexpr Table kNone{};
  if (offset.load() == 0)
    RecordFault("this C library does not say where its modules' segments are");
  return offset.load() != 0 ? record + offset.load() : AddressOf(&kNone);
}

Range ElfImage::BuildId() const {
  for (const Segment& segment : *this) {
    if (segment.p_type != PT_NOTE) continue;
    const std::size_t alignment = segment.p_align == 8 ? 8 : 4;
    const Range notes = Extent(segment);
    for (Address at = notes.begin; at + sizeof(ElfW(Nhdr)) <= notes.end;) {
      const auto note = Load<ElfW(Nhdr)>(at);
      const Address name = at + sizeof(note);
      const Address content = AlignUp(name + note.n_namesz, alignment);
      if (content + note.n_descsz > notes.end) break;
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof("GNU") &&
          std::memcmp(PointerTo(name), "GNU", sizeof("GNU")) == 0) {
        return {content, content + note.n_descsz};
      }
      at = AlignUp(content + note.n_descsz, alignment);
    }
  }
  return {};
}

}  // namespace leakgate::runtime
