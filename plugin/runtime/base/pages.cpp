#include "runtime/base/pages.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <array>
#include <atomic>

#include "runtime/base/fault.hpp"
#include "runtime/base/system_call.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kHugePage = 2 << 20;

// Without a lock, since a stopped thread or a signal could find it held.
std::array<std::atomic<void*>, 8> spare_scratch_pages{};

void* Checked(long result) {
  if (!IsSystemError(result)) return PointerTo(result);
  RecordFault(
      "leakgate could not map memory for its records. Raise the limit on address space "
      "(ulimit -v)");
  return nullptr;
}

}  // namespace

std::size_t PageSize() { return getauxval(AT_PAGESZ); }

void* MapPages(std::size_t bytes) {
  void* pages = Checked(SystemCall(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  // Our large tables are sparse: one touch must not cost a huge page.
  if (pages != nullptr && bytes >= kHugePage) {
    SystemCall(SYS_madvise, pages, bytes, MADV_NOHUGEPAGE);
  }
  return pages;
}

void* RemapPages(void* pages, std::size_t old_bytes, std::size_t new_bytes) {
  return Checked(SystemCall(SYS_mremap, pages, old_bytes, new_bytes, MREMAP_MAYMOVE));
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
  // Before Linux 5.14 this fails, and nothing is lost but time.
  if (!pages.empty()) SystemCall(SYS_madvise, pages.begin, pages.size(), MADV_POPULATE_WRITE);
}

void UnmapPages(void* pages, std::size_t bytes) { SystemCall(SYS_munmap, pages, bytes); }

}  // namespace leakgate::runtime
