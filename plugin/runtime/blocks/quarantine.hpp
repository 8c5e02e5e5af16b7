#pragma once

// The quarantine holds freed blocks that came from the next allocator: large ones under glibc, and
// all under jemalloc, tcmalloc or mimalloc. A block is really freed only after a sweep has found no
// pointer into it, so that a stale pointer cannot hide the leak of a new block at that address.

#include <array>
#include <cstddef>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// A thread collects its freed blocks here, so that it takes the lock once for many. Starts as
// zeroed memory.
struct QuarantineBatch {
  std::array<Range, 32> blocks;
  std::size_t count;
  std::size_t bytes;
};

// Call these inside a ScopedRuntime, holding no lock. The block must be marked as freed in the
// table.
void AddToQuarantine(QuarantineBatch& batch, Range block);
// Returns every block to the allocator, swept or not.
void EmptyQuarantine(QuarantineBatch& batch);
// Returns blocks to the allocator until the quarantine fits its share of memory and address space.
// True if it was over that limit.
bool FitQuarantineToLimits();

// Whether blocks await a sweep. Hold LockName::kHeap for this function and the next.
bool HasUnsweptBlocks();
// Ends a sweep: the blocks that it has not marked may now be returned to the allocator.
void ReleaseUnmarkedBlocks();

}  // namespace leakgate::runtime
