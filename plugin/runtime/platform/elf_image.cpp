#include "runtime/platform/elf_image.hpp"

#include <sys/auxv.h>

#include <cstring>

#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {

ElfImage::ElfImage(const link_map& module, Address header) : bias_(module.l_addr) {
  if (&module == FirstModule()) {
    // The executable's segments can lie far apart, so `header` need not point to its ELF header.
    segments_ = PointerTo<const Segment>(getauxval(AT_PHDR));
    count_ = getauxval(AT_PHNUM);
  } else if (header != 0 && std::memcmp(PointerTo(header), ELFMAG, SELFMAG) == 0) {
    const auto& elf = *PointerTo<const ElfW(Ehdr)>(header);
    segments_ = PointerTo<const Segment>(header + elf.e_phoff);
    count_ = elf.e_phnum;
  }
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
