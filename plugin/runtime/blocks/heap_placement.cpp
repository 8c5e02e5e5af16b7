#include "runtime/blocks/heap_placement.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "runtime/base/pages.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/system_call.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {
namespace {

// A small int that is stored over the low half of a dead pointer leaves an address just beside a
// multiple of 4 GiB. That would hide the leak of any block that lay there, so none may.
void ReserveRoundAddress() {
  constexpr std::size_t kReach = 128 << 10;
  const Address round = AlignDown(c_library.module.begin, Address{1} << 32);
  if (round == 0) return;
  SystemCall(SYS_mmap, round - PageSize(), kReach, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
}

// In a program that is not position-independent, the heap starts within the range of an int.
void RaiseLowBreak() {
  // Neither a pair of small ints nor a short text reads as an address from here on.
  constexpr Address kWanted = 0x1'9000'0000;
  constexpr Address kStep = 512 << 20;  // The kernel refuses to promise more than it has.
  Address end = AddressOf(sbrk(0));
  rlimit data{};  // The gap would count against it.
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

}  // namespace leakgate::runtime
