#include "runtime/hooks/allocation.hpp"

#include <cstdlib>
#include <utility>

#include "runtime/hooks/unused_stack.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/unwind/readable_stack.hpp"

namespace leakgate::runtime {
namespace {

// Null when memory has run out.
ThreadAllocator* ThisThreadsAllocator() {
  ThreadHeapState* state = this_thread.heap != nullptr ? this_thread.heap : RenewThreadHeapState();
  return state == nullptr ? nullptr : &state->allocator;
}

// Whether `pointer`, which is not in the table, is certainly not a block. Real blocks can be
// missing from the table: an allocator's own functions make some, and so do calls from inside a
// hook. In doubt the pointer goes to the next allocator, and glibc has checks of its own.
bool CannotBeBlock(Address pointer, const CallSite& site) {
  if (small_heap.Contains(pointer)) return true;
  if (!next_allocator.is_glibc()) return false;
  Block around;
  return pointer % SmallHeap::kAlignment != 0 || LinkMapAt(pointer) != nullptr ||
         (pointer >= site.stack_pointer && pointer < EndOfHomeStack(site.stack_pointer)) ||
         (block_table.FindAround(pointer, around) && pointer < around.begin + around.size);
}

}  // namespace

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

void* RecordBlock(EntryPoint entry, Address caller, void* memory, std::size_t size, Origin origin) {
  if (Likely(memory != nullptr)) {
    Block block{AddressOf(memory), size, origin.stack, origin.context};
    if (this_thread.ignore_depth != 0) block.state = BlockState::kRoot;
    if (this_thread.internal_depth != 0 && MakesOwnBlock(entry, caller))
      block.state = BlockState::kOwn;
    block_table.Insert(block);
    if (IsAccounting()) AccountAllocation(block.begin);
  }
  LeaveRuntime();
  return memory;
}

void* TrackAnyMalloc(EntryPoint entry, std::size_t size, Address return_address,
                     Address stack_pointer, Address frame_pointer) {
  EnterRuntime();
  const Origin origin = CaptureOrigin({return_address, stack_pointer, frame_pointer}, entry);
  if (InjectedFailure::Strikes(origin.stack)) return LeaveRuntimeWith(nullptr);
  return RecordBlock(entry, return_address, Allocate(size), size, origin);
}

void* WalkAndMalloc(FrameKey key, Address stack_pointer, Address frame_pointer, std::size_t size) {
  ThreadHeapState& state = *this_thread.heap;
  const StackId stack = state.trace.CaptureUnrecalled(
      {key, stack_pointer, frame_pointer}, settings.depth.load(std::memory_order_relaxed));
  if (Likely(stack != FastUnwinder::kInexpressible)) return MallocFrom(state, size, stack);
  return TrackAnyMalloc(static_cast<EntryPoint>(key >> kAddressBits), size, key & kAddressMask,
                        stack_pointer, frame_pointer);
}

[[gnu::flatten]] void* FinishMalloc(std::size_t size, Origin origin) {
  return RecordBlock(EntryPoint::kNone, 0, Allocate(size), size, origin);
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

void FreeAnyBlock(void* memory) {
  if (IsBootstrapBlock(memory)) return;
  const bool is_tracked = ShouldTrack();
  Block block;
  const bool is_known = block_table.Find(AddressOf(memory), block);
  if (!is_known && (is_tracked || small_heap.Contains(AddressOf(memory)))) {
    AbortIfBadFree(AddressOf(memory), ThisCallSite());
  }
  if (is_tracked) {
    const ScopedRuntime runtime;
    if (is_known && IsAccounting()) AccountFree(block);
    is_known ? Retire(block) : next_allocator.free(memory);
  } else if (small_heap.Contains(AddressOf(memory))) {
    FreeSmall(block.begin);
  } else {
    if (is_known) block_table.Erase(block.begin);
    next_allocator.free(memory);
  }
}

void ExamineAndFree(void* memory, std::size_t deleted_size, Address return_address,
                    Address stack_pointer, Address frame_pointer) {
  if (Block block; IsTracking() && !this_thread.in_runtime && this_thread.internal_depth == 0 &&
                   block_table.Find(AddressOf(memory), block) && ShouldExamineFree(block.stack)) {
    const ScopedRuntime runtime;
    // Copies of the pointers that it met could hide the very leaks that they are to explain.
    if (ExamineFreedBlock(block, deleted_size, {return_address, stack_pointer, frame_pointer}))
      ClearUnusedStack<512>();
  }
  FreeBlock(memory);
}

void AbortIfBadFree(Address pointer, const CallSite& site) {
  BadFree bad{pointer, block_table.FindFreedAround(pointer) == pointer, kEmptyStack};
  if (!bad.is_double && !CannotBeBlock(pointer, site)) return;
  if (ShouldTrack()) {
    const ScopedRuntime runtime;
    bad.stack = CaptureOrigin(site, EntryPoint::kNone).stack;
  }
  if (describe_bad_free != nullptr && !this_thread.in_runtime) describe_bad_free(bad);
  std::abort();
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
