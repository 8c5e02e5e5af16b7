#pragma once

// No stale pointer leads to a new block's address, so only a word written after the allocation can
// point to the block. The kernel can tell which pages of the small heap have been written. A scan
// then skips the others, and its cost no longer grows with the heap. Needs Linux 6.7 and
// userfaultfd.

#include <cstddef>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/epochs.hpp"
#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Call these while the other threads are stopped.

// Tracking writes costs page faults and a file descriptor, so it starts only after several long
// scans have been reported here.
void NoteLengthOfScan(std::size_t marked_blocks);

// Lists the parts of the small heap that may have been written since `epoch` began. False if that
// is not known.
bool ListPagesWrittenSince(Epoch epoch, MappedVector<Range>& pages);

}  // namespace leakgate::runtime
