#pragma once

// The bodies of the allocation hooks, which join the allocator to the recorder. They are inlined,
// so that the hook's own frame is the only one between the program and the unwinder.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/accounting/accounting.hpp"
#include "runtime/accounting/injected_failure.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/origin.hpp"
#include "runtime/blocks/small_heap.hpp"
#include "runtime/history/freed_blocks.hpp"
#include "runtime/hooks/allocator.hpp"
#include "runtime/hooks/bootstrap_arena.hpp"
#include "runtime/hooks/hook.hpp"
#include "runtime/process/next_allocator.hpp"
#include "runtime/recorder/recorder.hpp"

namespace leakgate::runtime {

// Turns tracking on, now that a call has reached our malloc. True if it did.
bool WakeUp();

struct BadFree {
  Address pointer;
  bool is_double;
  StackId stack;
};
// Says what happened, before the program is aborted. Set by a constructor of this library.
inline void (*describe_bad_free)(const BadFree&) = nullptr;

// Call it when free or realloc gets a pointer that is not in the block table. Aborts on a double or
// wild free. Returns if the pointer may be an untracked block of the next allocator.
void AbortIfBadFree(Address pointer, const CallSite& site);

// The slow paths of the inline functions below. The call site is passed as three words, so that the
// fast path need not store a CallSite in memory.
void* TrackAnyMalloc(EntryPoint entry, std::size_t size, Address return_address,
                     Address stack_pointer, Address frame_pointer);
void* WalkAndMalloc(FrameKey key, Address stack_pointer, Address frame_pointer, std::size_t size);
void* FinishMalloc(std::size_t size, Origin origin);
void FreeAnyBlock(void* memory);
void ExamineAndFree(void* memory, std::size_t deleted_size, Address return_address,
                    Address stack_pointer, Address frame_pointer);

// Records the block that allocate() gives. The stack is taken first, so that the unwinder's frames
// keep no copy of the pointer.
template <typename Allocate>
[[gnu::always_inline]] inline void* TrackAllocation(EntryPoint entry, std::size_t size,
                                                    Allocate allocate) {
  const CallSite site = ThisCallSite();
  EnterRuntime();
  const Origin origin = CaptureOrigin(site, entry);
  // With a size of 0, realloc frees, and null would say that it has.
  if (size != 0 && InjectedFailure::Strikes(origin.stack)) return LeaveRuntimeWith(nullptr);
  return RecordBlock(entry, site.return_address, allocate(), size, origin);
}

// The rest of malloc's fast path, once the stack is known. Leaves the runtime.
[[gnu::always_inline]] inline void* MallocFrom(ThreadHeapState& state, std::size_t size,
                                               StackId stack) {
  const Address begin = SmallHeap::TakeReadySlot(state.allocator.share.cursors, size);
  if (Unlikely(begin == 0)) return FinishMalloc(size, {stack, state.context});
  if (Unlikely(size >= BlockTable::kShortestLongBlock || IsAccounting())) {
    return RecordBlock(EntryPoint::kNone, 0, PointerTo(begin), size, {stack, state.context});
  }
  BlockTable::InsertShort(small_heap.spans().LeafOf(begin), {begin, size, stack, state.context});
  return LeaveRuntimeWith(PointerTo(begin));
}

// malloc's fast path: a small block from a stack that has been seen before, as nearly all are.
// Every other case is a tail call, so that this path saves no registers.
[[gnu::always_inline]] inline void* TrackMalloc(EntryPoint entry, std::size_t size) {
  const auto [return_address, stack_pointer, frame_pointer] = ThisCallSite();
  ThreadHeapState* state = this_thread.heap;
  if (Unlikely((this_thread.ignore_depth | this_thread.internal_depth |
                AddressOf(this_thread.injected_failure)) != 0 ||
               state == nullptr || size >= settings.small_sizes.load(std::memory_order_relaxed) ||
               !CanCaptureQuickly(*state))) {
    return TrackAnyMalloc(entry, size, return_address, stack_pointer, frame_pointer);
  }
  EnterRuntime();
  const FrameKey key = MakeFrameKey(return_address, entry);
  const StackId stack = state->trace.Recall({key, stack_pointer, frame_pointer},
                                            settings.depth.load(std::memory_order_relaxed));
  if (stack == StackDepot::kUnknown) return WalkAndMalloc(key, stack_pointer, frame_pointer, size);
  return MallocFrom(*state, size, stack);
}

// For memalign and its kin. allocate(size) is the next allocator's function, which also judges an
// odd alignment.
template <typename Allocate>
[[gnu::always_inline]] inline void* TrackAligned(EntryPoint entry, std::size_t size,
                                                 std::size_t alignment, Allocate allocate) {
  if (!ShouldTrack()) return allocate(size);
  return TrackAllocation(entry, size, [&] {
    void* memory = AllocateOwn(size, alignment);
    return memory != nullptr ? memory : WithZeroFill(AllocateFromNext(size, allocate), size);
  });
}

[[gnu::always_inline]] inline void FreeBlock(void* memory) {
  if (Likely(small_heap.Contains(AddressOf(memory)) && !IsAccounting()) &&
      Likely(FreeSmall(AddressOf(memory)))) {
    return;
  }
  if (memory != nullptr) FreeAnyBlock(memory);
}

// For the program's own calls. `deleted_size` is the argument of a sized operator delete.
[[gnu::always_inline]] inline void TrackFree(void* memory, std::size_t deleted_size = 0) {
  const Address begin = AddressOf(memory);
  if (Likely(small_heap.Contains(begin) && !IsAccounting()) &&
      !ShouldExamineFree(BlockTable::StackAt(small_heap.spans().LeafOf(begin), begin)) &&
      Likely(FreeSmall(begin))) {
    return;
  }
  if (memory == nullptr) return;
  const auto [return_address, stack_pointer, frame_pointer] = ThisCallSite();
  ExamineAndFree(memory, deleted_size, return_address, stack_pointer, frame_pointer);
}

}  // namespace leakgate::runtime
