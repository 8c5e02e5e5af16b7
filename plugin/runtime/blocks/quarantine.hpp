#pragma once

// The quarantine holds the freed blocks that came from the next allocator, such as jemalloc,
// tcmalloc or mimalloc. A block is really freed only after a sweep has found no
// pointer into it, so that a stale pointer cannot hide the leak of a new block at that address.

#include <array>
#include <cstddef>

#include "runtime/base/mapped_vector.hpp"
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
// Moves the batch into the quarantine, and returns roughly the memory that its blocks take.
std::size_t HandIn(QuarantineBatch& batch);
void GiveBackSweptBlocks();
// Returns every block to the allocator. For those not swept, it notes `cause` unless that is null.
void EmptyQuarantine(const char* cause);
constexpr const char* kShortOfAddresses =
    "address space ran short (ulimit -v, or a very large block)";
constexpr const char* kAllocatorWasAsked =
    "the program asked its allocator for statistics, or destroyed one of its heaps";
// Returns blocks to the allocator until the quarantine fits its share of memory and address space.
void FitQuarantineToLimits();

// Hold LockName::kHeap for the rest.
std::array<const ImmortalVector<Range>*, 2> QuarantinedBlocks();
bool HasUnsweptBlocks();
// Ends a sweep: the blocks that it has not marked may now be returned to the allocator.
void ReleaseUnmarkedBlocks();

}  // namespace leakgate::runtime
