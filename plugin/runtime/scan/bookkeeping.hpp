#pragma once

#include "runtime/base/mapped_vector.hpp"
#include "runtime/process/memory_reader.hpp"
#include "runtime/scan/dead_ranges.hpp"
#include "runtime/scan/root.hpp"

namespace leakgate::runtime {

// Adds the words in which the C library and the allocator keep track of blocks that they do not
// own:
// - The lists of open streams. Otherwise a forgotten fclose or pclose would never be a leak.
// - The values that threads still have for a deleted pthread key.
// - malloc's pointers to its chunks, which overlap the end of the block before.
void AddBookkeeping(const MappedVector<Root>& roots, MemoryReader& reader, DeadRanges& dead);

}  // namespace leakgate::runtime
