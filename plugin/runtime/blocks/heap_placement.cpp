#include "runtime/blocks/heap_placement.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "runtime/base/pages.hpp"
#include "runtime/blocks/large_heap.hpp"
#include "runtime/blocks/small_heap.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {
namespace {

// Storing a small int over the low half of a stale pointer leaves an address near a multiple of 4
// GiB: 0x7f12'3456'7890 becomes 0x7f12'0000'0005. That would hide the leak of a block there, so
// this reserves the addresses around the multiple just below the C library.
void ReserveRoundAddress() {
  constexpr std::size_t kReach = 128 << 10;
  const Address round = AlignDown(c_library.module.begin, Address{1} << 32);
  if (round == 0) return;
  kernel::Map(round - PageSize(), kReach, PROT_NONE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE);
}

// In a program that is not position-independent, the heap starts within the range of an int.
void RaiseLowBreak() {
  // Moves the break to here, where neither two adjacent small ints nor a short string looks like a
  // heap address.
  constexpr Address kWanted = 0x1'9000'0000;
  // In steps, since the kernel refuses a single request for more memory than the machine has.
  constexpr Address kStep = 512 << 20;
  Address end = AddressOf(sbrk(0));
  rlimit data{};  // The skipped addresses would count against this limit.
  if (end >= kWanted || getrlimit(RLIMIT_DATA, &data) != 0 || data.rlim_cur != RLIM_INFINITY)
    return;
  const int saved_errno = errno;
  while (end < kWanted) {
    const Address next = std::min(AlignDown(end, PageSize()) + kStep, kWanted);
    if (brk(PointerTo(next)) != 0) break;
    const Address gap = AlignUp(end, PageSize());
    UnmapPages(PointerTo(gap), next - gap);
    end = next;
  }
  errno = saved_errno;
}

}  // namespace

void KeepHeapAwayFromSmallNumbers() {
  ReserveRoundAddress();
  if (next_allocator.is_glibc()) RaiseLowBreak();
}

// Far from where the kernel maps anything, so that each heap can grow in one piece, and no stale
// pointer to an old mapping leads into it. On x86-64, neither text nor small numbers look like
// these addresses.
void PlaceOwnHeaps() {
  constexpr Address kFourGibibytes = Address{1} << 32;
  constexpr std::size_t kMostRoom = Spans::kSize << Spans::kIdBits;
  const std::size_t room =
      std::min(kMostRoom, AlignDown(c_library.main_stack_top / 8, kFourGibibytes));
  // Stay clear of multiples of 4 GiB: a stale pointer whose low half has been overwritten by a
  // small int points just above one.
  const Address base = AlignDown(c_library.main_stack_top / 5, kFourGibibytes) +
                       kFourGibibytes / 2 + kFourGibibytes / 16;
  small_heap.spans().PlaceIn({base, base + room});
  large_heap.PlaceIn({base + room, base + 2 * room});
}

}  // namespace leakgate::runtime
