#include "runtime/platform/glibc_module_list.hpp"

#include <sys/auxv.h>
#include <sys/uio.h>

#include <array>
#include <cerrno>
#include <optional>

#include "runtime/platform/c_library.hpp"
#include "runtime/platform/elf_image.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime::glibc {

// The linker defines this at the first byte of our library.
extern const char own_header[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

namespace {

// Where a link_map has l_map_start and l_map_end, which are not in its public part.
std::size_t extent_offset = 0;
// The modules that the program started with come first in the list, and are never unloaded.
const link_map* last_permanent = nullptr;

struct Entry {
  link_map links;
  Range extent;
};

Range ExtentOf(const link_map& record) { return Load<Range>(AddressOf(&record) + extent_offset); }

// The kernel maps the program and the loader, and leaves the holes between their segments free for
// others. Gives the adjoining segments around `address`, or an empty range if it is in a hole.
Range SegmentsAround(const link_map& record, Address address) {
  const ElfImage image(record);
  const std::size_t page = getauxval(AT_PAGESZ);
  Range run;
  for (const auto& segment : image) {
    if (segment.p_type != PT_LOAD) continue;
    const Range extent = image.Extent(segment);
    const Address begin = AlignDown(extent.begin, page);
    if (run.empty() || begin > AlignUp(run.end, page)) {
      if (run.Contains(address)) break;
      run.begin = begin;
    }
    run.end = extent.end;
  }
  return run.Contains(address) ? run : Range{};
}

// Another thread's dlclose can free the record at any time, so the kernel makes the copy. A record
// that has only been unlinked still leads on to the rest of the list.
std::optional<Entry> CopyEntry(const link_map* record) {
  Entry entry{};
  const std::array<iovec, 2> to{{{&entry.links, sizeof(link_map)}, {&entry.extent, sizeof(Range)}}};
  const std::array<iovec, 2> from{{{PointerTo(AddressOf(record)), sizeof(link_map)},
                                   {PointerTo(AddressOf(record) + extent_offset), sizeof(Range)}}};
  const long copied = kernel::CopyMemory(from.data(), to.data(), to.size());
  if (copied == -ENOSYS || copied == -EPERM) {
    entry = {*record, ExtentOf(*record)};
  } else if (copied != sizeof(Entry)) {
    return std::nullopt;
  }
  const Address inside = AddressOf(entry.links.l_ld);
  if (inside < entry.extent.begin || inside >= entry.extent.end) return std::nullopt;
  return entry;
}

// What a thread's last search found. It spares the next one a system call for every module.
struct Memo {
  Range addresses;
  const link_map* witness =
      nullptr;  // The module that holds them, or the list's last if none does.
  Address witness_begin = 0;
};
__thread Memo last_module __attribute__((tls_model("initial-exec")));
__thread Memo last_gap __attribute__((tls_model("initial-exec")));

// The witness's entry, if the memo covers `address` and the witness is still in the list.
std::optional<Entry> Recall(const Memo& memo, Address address) {
  if (!memo.addresses.Contains(address)) return std::nullopt;
  const std::optional<Entry> entry = CopyEntry(memo.witness);
  if (!entry || entry->extent.begin != memo.witness_begin) return std::nullopt;
  const std::optional<Entry> previous = CopyEntry(entry->links.l_prev);
  return previous && previous->links.l_next == memo.witness ? entry : std::nullopt;
}

// Gives nothing if a record was freed under the walk.
std::optional<FoundModule> WalkUnloadable(Address address) {
  constexpr int kMostModules = 1 << 16;
  Memo gap{{0, ~Address{0}}, nullptr, 0};
  const link_map* record = last_permanent->l_next;
  for (int count = 0; record != nullptr; ++count) {
    const std::optional<Entry> entry = CopyEntry(record);
    if (!entry || count == kMostModules) return std::nullopt;
    const Range extent = entry->extent;
    if (extent.Contains(address)) {
      last_module = {extent, record, extent.begin};
      return FoundModule{record, extent};
    }
    const Range free =
        address < extent.begin ? Range{0, extent.begin} : Range{extent.end, ~Address{0}};
    gap = {gap.addresses.ClippedTo(free), record, extent.begin};
    record = entry->links.l_next;
  }
  if (gap.witness != nullptr) last_gap = gap;
  return FoundModule{};
}

FoundModule SearchUnloadable(Address address) {
  if (const auto entry = Recall(last_module, address); entry && entry->extent.Contains(address)) {
    return {last_module.witness, entry->extent};
  }
  // The loader adds modules at the end only.
  if (const auto last = Recall(last_gap, address); last && last->links.l_next == nullptr) return {};
  constexpr int kMostWalks = 100;
  for (int walk = 0; walk < kMostWalks; ++walk) {
    if (const std::optional<FoundModule> found = WalkUnloadable(address)) return *found;
  }
  return {};
}

}  // namespace

bool LearnModuleList() {
  const link_map* own = nullptr;
  for (const link_map* record = FirstModule(); record != nullptr; record = record->l_next) {
    if (record->l_ld == _DYNAMIC) own = record;
    // If we were loaded into a running process, only the modules up to the loader surely are.
    if (IsSingleThreaded() || record->l_addr == _r_debug.r_ldbase) last_permanent = record;
  }
  if (last_permanent == nullptr) last_permanent = FirstModule();
  if (own == nullptr) return false;
  // We know our own extent, so look for it in our own record.
  constexpr std::size_t kLeastRecord = 1 << 10;
  for (std::size_t offset = sizeof(link_map); offset < kLeastRecord; offset += sizeof(Address)) {
    const auto extent = Load<Range>(AddressOf(own) + offset);
    if (extent.begin == AddressOf(own_header) && extent.end > AddressOf(&extent_offset)) {
      extent_offset = offset;
      return true;
    }
  }
  return false;
}

FoundModule SearchModuleList(Address address) {
  if (extent_offset == 0) return {};
  for (const link_map* record = FirstModule(); record != nullptr; record = record->l_next) {
    if (ExtentOf(*record).Contains(address)) {
      const bool has_holes = record == FirstModule() || record->l_addr == _r_debug.r_ldbase;
      const Range extent = has_holes ? SegmentsAround(*record, address) : ExtentOf(*record);
      if (!extent.empty()) return {record, extent};
    }
    if (record == last_permanent && !IsSingleThreaded()) return SearchUnloadable(address);
  }
  return {};
}

}  // namespace leakgate::runtime::glibc
