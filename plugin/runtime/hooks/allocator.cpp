#include "runtime/hooks/allocator.hpp"

#include <cstring>
#include <utility>

#include "runtime/hooks/hook.hpp"

namespace leakgate::runtime {
namespace {

// Null when memory has run out.
ThreadAllocator* ThisThreadsAllocator() {
  ThreadHeapState* state = this_thread.heap != nullptr ? this_thread.heap : RenewThreadHeapState();
  return state == nullptr ? nullptr : &state->allocator;
}

// Null if the small heap does not serve this size, or has no room.
void* AllocateSmall(std::size_t size) {
  if (size >= settings.small_sizes.load(std::memory_order_relaxed)) return nullptr;
  ThreadAllocator* allocator = ThisThreadsAllocator();
  if (allocator == nullptr) return nullptr;
  if (const Address begin = SmallHeap::TakeReadySlot(allocator->cursors, size))
    return PointerTo(begin);
  if (!small_heap.MakeReady(allocator->cursors, size)) {
    if (IsSweepDue()) Sweep();
    if (!small_heap.MakeReadyInOtherChunk(allocator->cursors, size)) return nullptr;
  }
  return PointerTo(SmallHeap::TakeReadySlot(allocator->cursors, size));
}

}  // namespace

void* Allocate(std::size_t size) {
  if (void* memory = AllocateSmall(size)) return memory;
  return AllocateFromNext(size, [](std::size_t request) {
    // calloc need not zero fresh pages, but bypasses the allocator's per-thread cache.
    constexpr std::size_t kUseCallocFrom = 4096;
    if (!ShouldZeroFill()) return next_allocator.malloc(request);
    if (request >= kUseCallocFrom) return next_allocator.calloc(1, request);
    void* memory = next_allocator.malloc(request);
    return memory != nullptr ? std::memset(memory, 0, request) : nullptr;
  });
}

void* AllocateZeroed(std::size_t size) {
  // Always clear: the small heap's memory is dirty if zero_fill is off, or was until recently.
  if (void* memory = AllocateSmall(size)) return std::memset(memory, 0, size);
  return AllocateFromNext(size,
                          [](std::size_t request) { return next_allocator.calloc(1, request); });
}

void CountFreedBytes(std::size_t bytes) {
  if (this_thread.heap != nullptr) {
    bytes += std::exchange(this_thread.heap->allocator.uncounted_freed_bytes, 0);
  }
  freed_bytes.fetch_add(bytes, std::memory_order_relaxed);
}

void Retire(const Block& block) {
  if (small_heap.Contains(block.begin)) {
    FreeSmall(block.begin);
    return;
  }
  std::size_t size = 0;
  ThreadAllocator* allocator = settings.quarantine.load() ? ThisThreadsAllocator() : nullptr;
  if (allocator != nullptr && block_table.MarkAsFreed(block.begin, size)) {
    AddToQuarantine(allocator->batch, ExtentOf(block));
    return;
  }
  // Erase before freeing, because another thread can be given the address at once.
  block_table.Erase(block.begin);
  next_allocator.free(PointerTo(block.begin));
}

void GiveBackFreedBlocks() {
  if (!ShouldTrack()) return;
  const ScopedRuntime runtime;
  if (ThreadAllocator* allocator = ThisThreadsAllocator()) EmptyQuarantine(allocator->batch);
}

void StopQuarantine() {
  settings.small_sizes.store(0);
  settings.quarantine.store(false);
  GiveBackFreedBlocks();
}

}  // namespace leakgate::runtime
