#include "runtime/scan/written_pages.hpp"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "runtime/base/file.hpp"
#include "runtime/base/locks.hpp"
#include "runtime/blocks/small_heap.hpp"
#include "runtime/handles/descriptors.hpp"

namespace leakgate::runtime {
namespace {

// The kernel's PAGEMAP_SCAN, which older headers lack.
struct PageRun {
  Range pages;
  std::uint64_t categories;
};
struct PageQuery {
  std::uint64_t size = sizeof(PageQuery);
  // Write-protect the pages found, and fail on pages that are not registered.
  std::uint64_t flags = 3;
  Range pages;
  Address walk_end = 0;
  PageRun* runs = nullptr;
  std::uint64_t most_runs = 0;
  std::uint64_t most_pages = 0;
  std::uint64_t inverted = 0;
  std::uint64_t required = 2;  // PAGE_IS_WRITTEN.
  std::uint64_t any_of = 0;
  std::uint64_t returned = 2;
};
constexpr unsigned long kScanPages = _IOWR('f', 16, PageQuery);
// UFFD_FEATURE_WP_ASYNC and _WP_UNPOPULATED: the kernel records each write by itself, even to a
// page not yet faulted in, so no thread has to handle faults.
constexpr std::uint64_t kAsynchronous = 1U << 15 | 1U << 13;
constexpr int kUserModeOnly = 1;

constexpr std::size_t kShortScan = 2'000;
constexpr std::size_t kBlocksBeforeWatching = 300'000;

std::size_t marked_in_long_scans = 0;
long watcher = -1;
// A forked child inherits the descriptor, but it still tracks the parent's memory.
long watching_process = 0;
FileIdentity watchers_file;
Epoch first_epoch = 0;
ImmortalVector<Epoch> last_writes;  // For each page, the latest epoch that may have written it.

bool Watch(Range range) {
  uffdio_register request{{range.begin, range.size()}, UFFDIO_REGISTER_MODE_WP, 0};
  // The program may have closed the descriptor.
  FileIdentity file;
  return range.empty() ||
         (IdentifyDescriptor(static_cast<int>(watcher), file) && file == watchers_file &&
          SystemCall(SYS_ioctl, watcher, UFFDIO_REGISTER, &request) == 0);
}

bool CatchUp() {
  const Range heap = small_heap.extent();
  const std::size_t page_size = PageSize();
  const Epoch now = current_epoch.load();
  if (!Watch({heap.begin + last_writes.size() * page_size, heap.end})) return false;
  while (last_writes.size() < heap.size() / page_size) {
    if (!last_writes.Append(now)) return false;
  }
  const ScopedFile page_map("/proc/thread-self/pagemap");
  std::array<PageRun, 128> runs{};
  PageQuery query;
  query.runs = runs.data();
  query.most_runs = runs.size();
  for (query.pages = heap; !query.pages.empty(); query.pages.begin = query.walk_end) {
    const long count = SystemCall(SYS_ioctl, page_map.descriptor(), kScanPages, &query);
    if (count < 0) return false;
    for (const PageRun* run = runs.data(); run != runs.data() + count; ++run) {
      std::fill_n(&last_writes[(run->pages.begin - heap.begin) / page_size],
                  run->pages.size() / page_size, now);
    }
  }
  return true;
}

void StartWatching() {
  watcher = SystemCall(SYS_userfaultfd, O_CLOEXEC | kUserModeOnly);
  if (watcher < 0) return;
  const int descriptor = static_cast<int>(watcher);
  uffdio_api features{UFFD_API, kAsynchronous, 0};
  if (SystemCall(SYS_ioctl, watcher, UFFDIO_API, &features) != 0 ||
      !IdentifyDescriptor(descriptor, watchers_file) || !CatchUp()) {
    SystemCall(SYS_close, watcher);
    return;
  }
  {
    const ScopedLock lock(LockFor(LockName::kHeap));
    small_heap.spans().StopMovingPages();
  }
  // In no scope, so it is never reported as a leak.
  RecordDescriptor(descriptor, "userfaultfd", {});
  watching_process = SystemCall(SYS_getpid);
  first_epoch = current_epoch.load() + 1;
}

}  // namespace

void NoteLengthOfScan(std::size_t marked_blocks) {
  if (marked_blocks < kShortScan || marked_in_long_scans >= kBlocksBeforeWatching) return;
  // Capped, so that one long scan does not start tracking: many processes scan only once.
  marked_in_long_scans += std::min(marked_blocks, kBlocksBeforeWatching / 3);
  if (marked_in_long_scans >= kBlocksBeforeWatching && !small_heap.extent().empty())
    StartWatching();
}

bool ListPagesWrittenSince(Epoch epoch, MappedVector<Range>& pages) {
  if (watching_process == 0 || watching_process != SystemCall(SYS_getpid) || epoch < first_epoch) {
    return false;
  }
  // A failure half-way may have lost some writes.
  if (!CatchUp()) {
    watching_process = 0;
    return false;
  }
  const auto is_written = [epoch](Epoch last_write) { return last_write >= epoch; };
  const auto address_of = [](const Epoch* entry) {
    return small_heap.extent().begin + (entry - last_writes.begin()) * PageSize();
  };
  for (Epoch* end = last_writes.begin(); end != last_writes.end();) {
    Epoch* first = std::find_if(end, last_writes.end(), is_written);
    end = std::find_if_not(first, last_writes.end(), is_written);
    if (first != end) pages.Append({address_of(first), address_of(end)});
  }
  return true;
}

}  // namespace leakgate::runtime
