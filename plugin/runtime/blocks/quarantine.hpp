#pragma once

// Freed blocks of the next allocator: large ones, and all of jemalloc's, tcmalloc's or mimalloc's.
// They go back to it only after a sweep has shown that no word points into them.

#include <array>
#include <cstddef>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Blocks on a thread's way in, so that it takes the lock for many at once. Starts as zeroed memory.
struct QuarantineBatch {
  std::array<Range, 32> blocks;
  std::size_t count;
  std::size_t bytes;
};

// Call these inside a ScopedRuntime, holding no lock. The block must be marked as freed in the
// table.
void AddToQuarantine(QuarantineBatch& batch, Range block);
// Gives every block back, swept or not.
void EmptyQuarantine(QuarantineBatch& batch);
// Gives back as much as a limit on address space asks for. True if that was anything.
bool FitQuarantineToLimits();

// Whether blocks await a sweep. Hold LockName::kHeap for both.
bool HasUnsweptBlocks();
// Ends a sweep: the blocks that it has not marked may go back.
void ReleaseUnmarkedBlocks();

}  // namespace leakgate::runtime
