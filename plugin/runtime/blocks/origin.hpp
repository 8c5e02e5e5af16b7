#pragma once

#include <array>
#include <cstdint>

#include "runtime/blocks/block.hpp"
#include "runtime/blocks/quarantine.hpp"
#include "runtime/blocks/settings.hpp"
#include "runtime/blocks/small_heap.hpp"
#include "runtime/core/upcalls.hpp"
#include "runtime/process/threads.hpp"
#include "runtime/unwind/call_site.hpp"
#include "runtime/unwind/fast_unwinder.hpp"
#include "runtime/unwind/portable_unwinder.hpp"

namespace leakgate::runtime {

// Who made a block or a handle, when, and by which calls.
struct Origin {
  StackId stack = kEmptyStack;
  ContextId context = kNoContext;
};

// A thread's share of the small heap and of the quarantine.
struct ThreadAllocator {
  std::size_t uncounted_freed_bytes;
  SmallHeap::Share share;
  QuarantineBatch batch;
};

constexpr std::uint8_t kMostExaminedFrees = 8;

// A thread's share of the counts in accounting/tally.hpp.
struct ThreadTally {
  std::atomic<std::int64_t> blocks;
  std::atomic<std::int64_t> bytes;
  std::atomic<std::int64_t> unshared_bytes;
  std::atomic<std::int64_t> peak_bytes;
};

// Starts as zeroed memory.
struct ThreadHeapState {
  Epoch epoch;
  ContextId context;
  ThreadAllocator allocator;
  ThreadTally tally;
  std::array<std::uint8_t, 2048> examined_frees;  // See history/freed_blocks.hpp.
  FastUnwinder trace;
  std::array<Address, kMaxDepth + kOwnFramesAllowance> portable_frames;

  std::uint8_t& ExaminedFrees(StackId stack) {
    return examined_frees[stack % examined_frees.size()];
  }
};

// Gives this thread a context in the current epoch. Null when memory has run out.
ThreadHeapState* RenewThreadHeapState();

// Unwinds with Boost.Stacktrace. With Unwinder::kCompare, also checks the fast unwinder's result.
StackId CaptureSlowly(ThreadHeapState& state, CallSite site, EntryPoint entry);

// Beside a JVM the predictor is bypassed: plugin/jvm continues from the thread's last trace, and a
// predicted stack does not update that trace.
[[gnu::always_inline]] inline StackId CaptureQuickly(FastUnwinder& trace, const CallSite& site,
                                                     EntryPoint entry, bool beside_jvm) {
  const std::uint32_t depth = settings.depth.load(std::memory_order_relaxed);
  const FastUnwinder::Start start{MakeFrameKey(site.return_address, entry), site.stack_pointer,
                                  site.frame_pointer};
  if (beside_jvm) return trace.Capture(start, depth);
  const StackId stack = trace.Recall(start, depth);
  return stack != StackDepot::kUnknown ? stack : trace.CaptureUnrecalled(start, depth);
}

[[gnu::always_inline]] inline Origin CaptureNativeOrigin(const CallSite& site, EntryPoint entry,
                                                         bool beside_jvm = true) {
  if (Unlikely(this_thread.internal_depth != 0)) return {};
  ThreadHeapState* state = this_thread.heap;
  if (Unlikely(state == nullptr || state->epoch != current_epoch.load(std::memory_order_relaxed))) {
    state = RenewThreadHeapState();
    if (state == nullptr) return {};
  }
  StackId stack = FastUnwinder::kInexpressible;
  if (Likely(settings.unwinder.load(std::memory_order_relaxed) == Unwinder::kFast)) {
    stack = CaptureQuickly(state->trace, site, entry, beside_jvm);
  }
  if (Unlikely(stack == FastUnwinder::kInexpressible)) stack = CaptureSlowly(*state, site, entry);
  return {stack, state->context};
}

// Whether the fast unwinder and the thread's current context are enough to capture an origin.
[[gnu::always_inline]] inline bool CanCaptureQuickly(const ThreadHeapState& state) {
  return state.epoch == current_epoch.load(std::memory_order_relaxed) &&
         settings.unwinder.load(std::memory_order_relaxed) == Unwinder::kFast &&
         !settings.beside_jvm.load(std::memory_order_relaxed);
}

// Call it inside a ScopedRuntime, holding no lock.
[[gnu::always_inline]] inline Origin CaptureOrigin(const CallSite& site, EntryPoint entry) {
  if (Unlikely(settings.beside_jvm.load(std::memory_order_acquire))) {
    return upcall::CaptureBesideJvm(site, entry);
  }
  return CaptureNativeOrigin(site, entry, /*beside_jvm=*/false);
}

// Promises the unwinder that the main thread's frames from `frame` outward will not return until
// this function is called again. Null withdraws the promise. Call it inside a ScopedRuntime.
void FixOuterFrames(const void* frame);

// How many stacks Unwinder::kCompare has found equal.
std::uint64_t ComparedStacks();

}  // namespace leakgate::runtime
