#pragma once

// How much a test allocates, for its report. Threads count for themselves and only now and then add
// to a shared sum, so the peak is exact for one thread, and off by at most 16 KiB for each further
// thread.

#include <cstdint>

#include "runtime/blocks/block.hpp"
#include "runtime/blocks/origin.hpp"

namespace leakgate::runtime {

struct Tally {
  std::uint64_t blocks = 0;
  std::uint64_t bytes = 0;
  std::uint64_t peak_bytes = 0;
};

// For a block that the calling thread has allocated or freed. `tally` is that thread's.
void TallyAllocation(ThreadTally& tally, const Block& block);
void TallyFree(ThreadTally& tally, const Block& block);

// Counts the blocks of the current epoch and of later ones. Call both inside a ScopedRuntime.
void StartTally();
Tally FinishTally();

}  // namespace leakgate::runtime
