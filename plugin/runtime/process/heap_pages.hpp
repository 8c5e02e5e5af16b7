#pragma once

// What leakgate's heaps ask of the system: pages at addresses of their own choosing, and ways to
// reuse pages without touching them.

#include <cstddef>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// False if anything is mapped there. With `is_promised`, the kernel refuses what it would refuse
// malloc, such as more memory than the machine has.
bool MapPagesAt(Range range, bool is_promised = false);

// Puts zeroed pages in place of the whole pages of `range`. That also ends whatever the program set
// for them, such as protection or locking.
void ReplacePages(Range range);

enum class Moved : unsigned char { kYes, kNo, kUnsupported };
// Moves pages onto mapped addresses, which are left zeroed if that fails. MovePages unmaps `from`.
// MovePagesFromUnder never does, since other threads may be reading it, and needs Linux 5.7.
Moved MovePages(Range from, Address to);
Moved MovePagesFromUnder(Range from, Address to);

// For sparse memory, where one touch must not cost a huge page.
void AvoidHugePages(Range range);

void UnlockPages(Range range);

bool IsMapped(Address page);
std::size_t ResidentBytes(Range range);

// Zeroes the pages of `range` that are in memory, and touches no other. A page that has been
// swapped out keeps its contents unless `is_exact`, which can cost a system call for each gap.
void ClearResidentPages(Range range, bool is_exact = false);

}  // namespace leakgate::runtime
