#include "runtime/process/heap_pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "runtime/base/pages.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/touched_pages.hpp"

namespace leakgate::runtime {
namespace {

bool MapHeapPages(Range range, int flags) {
  const long mapped = kernel::Map(range.begin, range.size(), PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | flags);
  if (static_cast<Address>(mapped) == range.begin) return true;
  if (!IsSystemError(mapped)) UnmapPages(PointerTo(mapped), range.size());
  return false;
}

Moved RemapOnto(Range from, Address to, int flags) {
  const long result = kernel::Remap(from, from.size(), MREMAP_MAYMOVE | MREMAP_FIXED | flags, to);
  if (!IsSystemError(result)) return Moved::kYes;
  ReplacePages({to, to + from.size()});  // mremap may have unmapped it.
  return result == -EINVAL || result == -ENOSYS || result == -EPERM ? Moved::kUnsupported
                                                                    : Moved::kNo;
}

// Calls visit(run, is_resident) for all of `range`. In doubt a page is resident.
template <typename Visit>
void ForEachRunOfPages(Range range, Visit visit) {
  const std::size_t page_size = PageSize();
  std::array<unsigned char, 512> states;
  for (Address at = AlignDown(range.begin, page_size); at < range.end;) {
    const std::size_t pages = std::min(states.size(), (range.end - at - 1) / page_size + 1);
    if (kernel::Residence(at, pages * page_size, states.data()) != 0) states.fill(1);
    for (std::size_t first = 0, end = 0; first < pages; first = end) {
      const int state = states[first] & 1;
      while (end < pages && (states[end] & 1) == state) ++end;
      visit(range.ClippedTo({at + first * page_size, at + end * page_size}), state != 0);
    }
    at += pages * page_size;
  }
}

}  // namespace

bool MapPagesAt(Range range, bool is_promised) {
  return MapHeapPages(range, is_promised ? 0 : MAP_NORESERVE);
}

void ReplacePages(Range range) {
  const Range pages{AlignUp(range.begin, PageSize()), AlignDown(range.end, PageSize())};
  if (!pages.empty()) MapHeapPages(pages, MAP_FIXED | MAP_NORESERVE);
}

Moved MovePages(Range from, Address to) { return RemapOnto(from, to, 0); }

Moved MovePagesFromUnder(Range from, Address to) {
  constexpr int kKeepMapped = 4;  // MREMAP_DONTUNMAP, which older headers lack.
  const Moved moved = RemapOnto(from, to, kKeepMapped);
  // A new mapping merges with its neighbours, and the one that mremap leaves behind does not.
  if (moved == Moved::kYes) ReplacePages(from);
  return moved;
}

void AvoidHugePages(Range range) { kernel::Advise(range, MADV_NOHUGEPAGE); }

void UnlockPages(Range range) { kernel::Unlock(range); }

bool IsMapped(Address page) {
  unsigned char state = 0;
  return kernel::Residence(page, 1, &state) == 0;
}

std::size_t ResidentBytes(Range range) {
  std::size_t bytes = 0;
  ForEachRunOfPages(
      range, [&bytes](Range run, bool is_resident) { bytes += is_resident ? run.size() : 0; });
  return bytes;
}

void ClearResidentPages(Range range, bool is_exact) {
  const auto clear = [](Range run) { std::memset(PointerTo(run.begin), 0, run.size()); };
  // Asking the kernel takes as long as clearing this much.
  constexpr std::size_t kClearedUnasked = 20 << 10;
  if (range.size() <= kClearedUnasked || AreAllPagesResident()) {
    ClearMemory(range);
    return;
  }
  ForEachRunOfPages(range, [&](Range run, bool is_resident) {
    if (!is_resident && !is_exact) return;
    const Range dropped = is_resident ? Range{run.end, run.end} : DropPages(run);
    clear({run.begin, dropped.begin});
    clear({dropped.end, run.end});
  });
}

}  // namespace leakgate::runtime
