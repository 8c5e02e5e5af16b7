#pragma once

// A block's address is fresh, so only a word that was written after its allocation can point to it.
// The kernel can tell which pages of the small heap those are. A scan then passes the others over,
// and its cost no longer grows with the heap. It takes Linux 6.7, and userfaultfd.

#include <cstddef>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/epochs.hpp"
#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Call these while the other threads stand still.

// Watching costs page faults and a descriptor, so it starts once long scans have added up.
void NoteLengthOfScan(std::size_t marked_blocks);

// Lists the parts of the small heap that may have been written since `epoch` began. False if that
// is not known.
bool ListPagesWrittenSince(Epoch epoch, MappedVector<Range>& pages);

}  // namespace leakgate::runtime
