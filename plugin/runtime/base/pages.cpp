#include "runtime/base/pages.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <array>
#include <atomic>

#include "runtime/core/fault.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {
namespace {

// Lock-free, since a stopped thread, or one that a signal has interrupted, could hold the lock.
std::array<std::atomic<void*>, 32> spare_scratch_pages{};

Range Extent(void* pages, std::size_t bytes) {
  return {AddressOf(pages), AddressOf(pages) + bytes};
}

void* Noted(void* pages, std::size_t bytes, bool is_mapped) {
  if (page_observer != nullptr) page_observer(Extent(pages, bytes), is_mapped);
  return pages;
}

void* Checked(long result, std::size_t bytes) {
  if (!IsSystemError(result)) return Noted(PointerTo(result), bytes, true);
  RecordFault(
      "leakgate could not map memory for its records. Raise the limit on address space "
      "(ulimit -v)");
  return nullptr;
}

}  // namespace

std::size_t PageSize() { return getauxval(AT_PAGESZ); }

bool CanRead(Address address) { return address >= kLeastPage && kernel::CanLoad(address); }

std::size_t AddressSpaceLimit() {
  std::size_t least = SIZE_MAX;
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    kernel::Limit(resource, nullptr, &limit);
    least = std::min<std::size_t>(least, limit.rlim_cur);
  }
  return least;
}

void* MapPages(std::size_t bytes) {
  void* pages = Checked(
      kernel::Map(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE),
      bytes);
  // Our large tables are sparse: one touch must not cost a huge page.
  if (pages != nullptr && bytes >= kHugePage) kernel::Advise(Extent(pages, bytes), MADV_NOHUGEPAGE);
  return pages;
}

void* RemapPages(void* pages, std::size_t old_bytes, std::size_t new_bytes) {
  Noted(pages, old_bytes, false);
  return Checked(kernel::Remap(Extent(pages, old_bytes), new_bytes, MREMAP_MAYMOVE), new_bytes);
}

void* TakeScratchPages() {
  for (std::atomic<void*>& spare : spare_scratch_pages) {
    if (void* pages = spare.exchange(nullptr)) return pages;
  }
  return MapPages(kScratchBytes);
}

void GiveBackScratchPages(void* pages) {
  for (std::atomic<void*>& spare : spare_scratch_pages) {
    void* none = nullptr;
    if (spare.compare_exchange_strong(none, pages)) return;
  }
  UnmapPages(pages, kScratchBytes);
}

void PrefaultPages(Range range) {
  const Range pages{AlignUp(range.begin, PageSize()), AlignDown(range.end, PageSize())};
  // Before Linux 5.14 this fails, which is harmless: the pages are faulted in on first use.
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack.
  if (!pages.empty()) kernel::Advise(pages, kPopulateWrite);
}

Range DropPages(Range range) {
  if (range.size() < 4096) return {range.end, range.end};
  const Range pages{AlignUp(range.begin, PageSize()), AlignDown(range.end, PageSize())};
  const bool is_dropped = !pages.empty() && kernel::Advise(pages, MADV_DONTNEED) == 0;
  return is_dropped ? pages : Range{range.end, range.end};
}

void ClearMemory(Range range) {
  constexpr std::size_t kDropPagesFrom = 1 << 20;
  const Range pages =
      range.size() >= kDropPagesFrom ? DropPages(range) : Range{range.end, range.end};
  std::memset(PointerTo(range.begin), 0, pages.begin - range.begin);
  std::memset(PointerTo(pages.end), 0, range.end - pages.end);
}

void UnmapPages(void* pages, std::size_t bytes) {
  kernel::Unmap(Extent(Noted(pages, bytes, false), bytes));
}

}  // namespace leakgate::runtime
