#include "runtime/hooks/allocator.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/blocks/altered_pages.hpp"
#include "runtime/blocks/heap_placement.hpp"
#include "runtime/blocks/large_heap.hpp"
#include "runtime/blocks/quarantine.hpp"
#include "runtime/blocks/usable_size.hpp"
#include "runtime/hooks/hook.hpp"
#include "runtime/process/heap_pages.hpp"
#include "runtime/scan/sweep.hpp"

namespace leakgate::runtime {
namespace {

std::atomic<bool> uses_own_heaps{false};

// Null when memory has run out.
ThreadAllocator* ThisThreadsAllocator() {
  ThreadHeapState* state = this_thread.heap != nullptr ? this_thread.heap : RenewThreadHeapState();
  return state == nullptr ? nullptr : &state->allocator;
}

void OpenOwnHeaps() {
  if (uses_own_heaps.load()) settings.small_sizes.store(SmallHeap::kLargestBlock + 1);
}

// Until the next sweep, the next allocator serves every block.
void CloseOwnHeaps() {
  settings.small_sizes.store(0);
  FitQuarantineToLimits();
}

void* AllocateSmall(std::size_t size, std::size_t alignment) {
  ThreadAllocator* allocator = ThisThreadsAllocator();
  if (allocator == nullptr) return nullptr;
  SmallHeap::Share& share = allocator->share;
  Address begin = small_heap.TakeSlotInChunk(share, size, alignment);
  if (begin == 0) {
    SweepIfDue();
    begin = small_heap.TakeSlotElsewhere(share, size, alignment);
    if (begin == 0) CloseOwnHeaps();
  }
  return PointerTo(begin);
}

void* AllocateLarge(std::size_t size, bool must_be_zero) {
  SweepIfDue();
  const LargeHeap::Room room = [size] {
    const ScopedLock lock(LockFor(LockName::kHeap));
    return large_heap.Allocate(size);
  }();
  if (!room.is_zero && (must_be_zero || ShouldZeroFill())) {
    ClearResidentPages({room.begin, room.begin + size}, must_be_zero);
  }
  return PointerTo(room.begin);
}

bool AreOwnHeapsOpen() { return settings.small_sizes.load(std::memory_order_relaxed) != 0; }

}  // namespace

void UseOwnHeaps() {
  PlaceOwnHeaps();
  uses_own_heaps.store(true);
  OpenOwnHeaps();
}

void SweepIfDue() {
  if (Likely(!sweep_trigger.IsDue())) return;
  Sweep();
  // The program may have changed its limits.
  OpenOwnHeaps();
  FitQuarantineToLimits();
}

void* AllocateOwn(std::size_t size, std::size_t alignment) {
  const bool is_valid = (alignment & (alignment - 1)) == 0 && alignment >= sizeof(void*);
  if (!AreOwnHeapsOpen() || !is_valid || alignment > LargeHeap::kAlignment) return nullptr;
  return SmallHeap::Serves(size, alignment) ? AllocateSmall(size, alignment)
                                            : AllocateLarge(size, false);
}

void* Allocate(std::size_t size) {
  if (void* memory = AllocateOwn(size, SmallHeap::kAlignment)) return memory;
  return WithZeroFill(AllocateFromNext(size, next_allocator.malloc), size);
}

void* AllocateZeroed(std::size_t size) {
  if (AreOwnHeapsOpen() && size > SmallHeap::kLargestBlock) {
    if (void* memory = AllocateLarge(size, true)) return memory;
  } else if (void* memory = AllocateOwn(size, SmallHeap::kAlignment)) {
    // Always clear: the small heap's memory is dirty if zero_fill is off, or was until recently.
    return std::memset(memory, 0, size);
  }
  return AllocateFromNext(size,
                          [](std::size_t request) { return next_allocator.calloc(1, request); });
}

void* WithZeroFill(void* memory, std::size_t size, std::size_t from) {
  if (memory != nullptr && from < size && ShouldZeroFill()) {
    ClearResidentPages({AddressOf(memory) + from, AddressOf(memory) + size});
  }
  return memory;
}

bool MakeRoomFor(std::size_t size) {
  ThreadAllocator* allocator = ThisThreadsAllocator();
  const std::size_t limit = AddressSpaceLimit();
  if (allocator == nullptr || limit == SIZE_MAX || size >= limit) return false;
  HandIn(allocator->batch);
  SweepAndTrim();
  EmptyQuarantine(kShortOfAddresses);
  return true;
}

void CountFreedBytes(std::size_t bytes) {
  if (this_thread.heap != nullptr) {
    bytes += std::exchange(this_thread.heap->allocator.uncounted_freed_bytes, 0);
  }
  sweep_trigger.CountMemory(bytes);
}

void Retire(const Block& block) {
  const bool is_large = large_heap.Contains(block.begin);
  const bool waits = !IsInOwnHeap(block.begin) && IsTracking() && settings.quarantine.load() &&
                     !MayGoWithItsArena(block);
  ThreadAllocator* allocator = waits ? ThisThreadsAllocator() : nullptr;
  if (!is_large && allocator == nullptr) {
    RetireInsideHook(block);
    return;
  }
  if (block.has_altered_pages) RestorePages(block);
  if (std::size_t size = 0; !block_table.MarkAsFreed(block.begin, size)) return;
  if (!is_large) {
    AddToQuarantine(allocator->batch, ExtentOf(block));
    return;
  }
  const ScopedLock lock(LockFor(LockName::kHeap));
  large_heap.Free(block.begin, block.size);
}

void RetireInsideHook(const Block& block) {
  if (block.has_altered_pages) RestorePages(block);
  if (small_heap.Contains(block.begin)) {
    FreeSmall(block.begin);
    return;
  }
  // Erase before freeing, because another thread can be given the address at once.
  block_table.Erase(block.begin);
  // The large heap needs its lock, so it loses the block's addresses.
  if (large_heap.Contains(block.begin)) {
    DropPages(ExtentOf(block));
  } else {
    next_allocator.free(PointerTo(block.begin));
  }
}

void GiveBackFreedBlocks(const char* cause) {
  if (!ShouldTrack()) return;
  const ScopedRuntime runtime;
  if (ThreadAllocator* allocator = ThisThreadsAllocator()) HandIn(allocator->batch);
  EmptyQuarantine(cause);
}

void TrimHeaps() {
  if (!ShouldTrack()) return;
  const ScopedRuntime runtime;
  if (ThreadAllocator* allocator = ThisThreadsAllocator()) HandIn(allocator->batch);
  SweepAndTrim();
  GiveBackSweptBlocks();
}

void StopQuarantine() {
  uses_own_heaps.store(false);
  settings.small_sizes.store(0);
  settings.quarantine.store(false);
  GiveBackFreedBlocks(nullptr);
}

}  // namespace leakgate::runtime
