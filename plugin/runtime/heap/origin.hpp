#pragma once

#include <array>
#include <cstdint>

#include "runtime/heap/block.hpp"
#include "runtime/heap/call_site.hpp"
#include "runtime/heap/quarantine.hpp"
#include "runtime/heap/settings.hpp"
#include "runtime/heap/small_heap.hpp"
#include "runtime/heap/tally.hpp"
#include "runtime/heap/trace_cache.hpp"
#include "runtime/process/portable_unwinder.hpp"
#include "runtime/process/threads.hpp"

namespace leakgate::runtime {

// Who made a block or a handle, when, and by which calls.
struct Origin {
  StackId stack = kEmptyStack;
  ContextId context = kNoContext;
};

// A thread's share of the small heap and of the quarantine.
struct ThreadAllocator {
  std::size_t uncounted_freed_bytes;
  SmallHeap::Cursors cursors;
  QuarantineBatch batch;
};

// Starts as zeroed memory.
struct ThreadHeapState {
  Epoch epoch;
  ContextId context;
  ThreadAllocator allocator;
  ThreadTally tally;
  TraceCache trace;
  std::array<Address, kMaxDepth + kOwnFramesAllowance> portable_frames;
};

// Gives this thread a context in the current epoch. Null when memory has run out.
ThreadHeapState* RenewThreadHeapState();

// Boost's unwinder, alone or held against the fast one.
StackId CaptureSlowly(ThreadHeapState& state, CallSite site, EntryPoint entry);

// Tells a guest's allocations from the program's, and adds the guest's frames to the latter. The
// guest's layer replaces this function at link time. It may leave the runtime for a moment.
Origin CaptureBesideGuest(CallSite site, EntryPoint entry);

// A guest's layer reads on in the thread's last trace, so beside one every stack has to become
// that.
[[gnu::always_inline]] inline StackId CaptureQuickly(TraceCache& trace, const CallSite& site,
                                                     EntryPoint entry, bool beside_guest) {
  const std::uint32_t depth = settings.depth.load(std::memory_order_relaxed);
  const TraceCache::Start start{MakeFrameKey(site.return_address, entry), site.stack_pointer,
                                site.frame_pointer};
  if (beside_guest) return trace.Capture(start, depth);
  const StackId stack = trace.Recall(start, depth);
  return stack != StackDepot::kUnknown ? stack : trace.CaptureUnrecalled(start, depth);
}

[[gnu::always_inline]] inline Origin CaptureNativeOrigin(const CallSite& site, EntryPoint entry,
                                                         bool beside_guest = true) {
  if (Unlikely(this_thread.internal_depth != 0)) return {};
  ThreadHeapState* state = this_thread.heap;
  if (Unlikely(state == nullptr || state->epoch != current_epoch.load(std::memory_order_relaxed))) {
    state = RenewThreadHeapState();
    if (state == nullptr) return {};
  }
  StackId stack = TraceCache::kInexpressible;
  if (Likely(settings.unwinder.load(std::memory_order_relaxed) == Unwinder::kFast)) {
    stack = CaptureQuickly(state->trace, site, entry, beside_guest);
  }
  if (Unlikely(stack == TraceCache::kInexpressible)) stack = CaptureSlowly(*state, site, entry);
  return {stack, state->context};
}

// Whether the thread's trace cache and its context are all that an origin takes.
[[gnu::always_inline]] inline bool CanCaptureQuickly(const ThreadHeapState& state) {
  return state.epoch == current_epoch.load(std::memory_order_relaxed) &&
         settings.unwinder.load(std::memory_order_relaxed) == Unwinder::kFast &&
         !settings.beside_guest.load(std::memory_order_relaxed);
}

// Call it inside a ScopedRuntime, holding no lock.
[[gnu::always_inline]] inline Origin CaptureOrigin(const CallSite& site, EntryPoint entry) {
  if (Unlikely(settings.beside_guest.load(std::memory_order_acquire))) {
    return CaptureBesideGuest(site, entry);
  }
  return CaptureNativeOrigin(site, entry, /*beside_guest=*/false);
}

// Tells the unwinder that the main thread's frames from `frame` outward stay until the next call.
// Null for none. Call it inside a ScopedRuntime.
void FixOuterFrames(const void* frame);

// How many stacks Unwinder::kCompare has found equal.
std::uint64_t ComparedStacks();

}  // namespace leakgate::runtime
