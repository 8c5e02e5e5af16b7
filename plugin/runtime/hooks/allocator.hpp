#pragma once

// Where the hooks get memory: from leakgate's own heaps, or else from the next allocator. Nothing
// here captures a stack or adds a record; that is the job of recorder/recorder.hpp.

#include <cstddef>

#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/origin.hpp"
#include "runtime/blocks/settings.hpp"
#include "runtime/blocks/sweep_trigger.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {

// From now on leakgate's own heaps serve the blocks, except while address space is limited.
void UseOwnHeaps();
// Turns those heaps and the quarantine off permanently: the next allocator serves every new block,
// and gets its freed blocks back at once.
void StopQuarantine();
// Empties the quarantine, for a caller that is about to count or destroy the next allocator's
// blocks. `cause` is for NoteEarlyReuse, and may be null.
void GiveBackFreedBlocks(const char* cause);
// Sweeps, and gives back all the memory that no stale pointer holds.
void TrimHeaps();

// Call the rest inside a ScopedRuntime.

[[gnu::always_inline]] inline bool ShouldZeroFill() {
  return settings.zero_fill.load(std::memory_order_relaxed);
}

void* Allocate(std::size_t size);
void* AllocateZeroed(std::size_t size);
// Null if our own heaps do not serve this request.
void* AllocateOwn(std::size_t size, std::size_t alignment);

void SweepIfDue();
// For a request that the next allocator has refused. True if it is worth trying again.
bool MakeRoomFor(std::size_t size);

// Returns allocate(request), where `request` is `size` padded for the next allocator.
template <typename Allocate>
[[gnu::always_inline]] inline void* AllocateFromNext(std::size_t size, Allocate allocate) {
  SweepIfDue();
  void* memory = allocate(next_allocator.RequestFor(size));
  if (Unlikely(memory == nullptr) && MakeRoomFor(size)) {
    memory = allocate(next_allocator.RequestFor(size));
  }
  return memory;
}

// Applies the option zero_fill to a new block from its byte `from` on, and returns the block.
void* WithZeroFill(void* memory, std::size_t size, std::size_t from = 0);

// Whether the block may be from an arena that the program can destroy. The quarantine must not hold
// it then. Such blocks are recorded as roots, since they need not be freed one by one.
inline bool MayGoWithItsArena(const Block& block) {
  return block.state == BlockState::kRoot && block.uses_slack;
}

// Frees a block that is in the table. Its record becomes a tombstone until the address is reused.
void Retire(const Block& block);
// The same for a call from inside a hook, which may hold any lock.
void RetireInsideHook(const Block& block);

void CountFreedBytes(std::size_t bytes);

// It takes no lock. False if no block starts there, or one whose pages need RestorePages.
[[gnu::always_inline]] inline bool FreeSmall(Address begin) {
  std::size_t size = 0;
  if (Unlikely(!block_table.MarkAsFreed(small_heap.spans().LeafOf(begin), begin, size)))
    return false;
  size = SmallHeap::SlotFor(size);
  ThreadHeapState* state = this_thread.heap;
  if (Likely(state != nullptr &&
             state->allocator.uncounted_freed_bytes < SweepTrigger::kBytesAtOnce)) {
    state->allocator.uncounted_freed_bytes += size;
  } else {
    CountFreedBytes(size);
  }
  return true;
}

}  // namespace leakgate::runtime
