#pragma once

// Where the hooks get memory: from leakgate's own heap, or else from the next allocator. Nothing
// here captures a stack or adds a record; that is the job of recorder/recorder.hpp.

#include <cstddef>

#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/origin.hpp"
#include "runtime/blocks/quarantine.hpp"
#include "runtime/blocks/settings.hpp"
#include "runtime/blocks/sweep_trigger.hpp"
#include "runtime/process/next_allocator.hpp"
#include "runtime/scan/sweep.hpp"

namespace leakgate::runtime {

// Turns the small heap and the quarantine off permanently: the next allocator serves every new
// block, and gets its freed blocks back at once.
void StopQuarantine();
// Empties the quarantine, for a caller that is about to count the next allocator's blocks.
void GiveBackFreedBlocks();

// Call the rest inside a ScopedRuntime.

[[gnu::always_inline]] inline bool ShouldZeroFill() {
  return settings.zero_fill.load(std::memory_order_relaxed);
}

void* Allocate(std::size_t size);
void* AllocateZeroed(std::size_t size);

// Returns allocate(request), where `request` is `size` padded for the next allocator. Sweeps first
// if a sweep is due.
template <typename Allocate>
[[gnu::always_inline]] inline void* AllocateFromNext(std::size_t size, Allocate allocate) {
  if (Unlikely(IsSweepDue())) Sweep();
  void* memory = allocate(next_allocator.RequestFor(size));
  // The program may have lowered its limits since the quarantine was filled.
  if (Unlikely(memory == nullptr) && FitQuarantineToLimits()) {
    memory = allocate(next_allocator.RequestFor(size));
  }
  return memory;
}

// Frees a block that is in the table. Its record becomes a tombstone until the address is reused.
void Retire(const Block& block);

void CountFreedBytes(std::size_t bytes);

// It takes no lock, so it also serves a call from inside a hook. False if no block starts there.
[[gnu::always_inline]] inline bool FreeSmall(Address begin) {
  std::size_t size = 0;
  if (Unlikely(!block_table.MarkAsFreed(small_heap.spans().LeafOf(begin), begin, size)))
    return false;
  // A slot is about this much larger than its block.
  size += SmallHeap::kAlignment;
  ThreadHeapState* state = this_thread.heap;
  if (Likely(state != nullptr && state->allocator.uncounted_freed_bytes < kFreedBytesAtOnce)) {
    state->allocator.uncounted_freed_bytes += size;
  } else {
    CountFreedBytes(size);
  }
  return true;
}

}  // namespace leakgate::runtime
