#include "runtime/blocks/origin.hpp"

#include <atomic>

#include "runtime/base/pages.hpp"
#include "runtime/core/fault.hpp"
#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

std::atomic<std::uint64_t> compared_stacks{0};

bool HasFrames(StackId stack, const Address* frames, std::size_t count, std::size_t depth) {
  for (std::size_t index = 0; index < count; ++index, stack = stack_depot[stack].caller) {
    if (stack == kEmptyStack || stack_depot[stack].return_address() != frames[index]) return false;
  }
  return count == depth || stack == kEmptyStack;
}

}  // namespace

ThreadHeapState* RenewThreadHeapState() {
  ThreadRecord* record = ThisThreadRecord();
  if (record == nullptr) return nullptr;
  if (record->heap == nullptr) record->heap = MapZeroed<ThreadHeapState>();
  if (record->heap == nullptr) return nullptr;
  ThreadHeapState& state = *record->heap;
  this_thread.heap = &state;
  state.epoch = current_epoch.load(std::memory_order_relaxed);
  state.examined_frees.fill(0);
  SmallHeap::BeginEpoch(state.allocator.share.cursors);
  state.context = NewContext({state.epoch, record->id});
  return &state;
}

StackId CaptureSlowly(ThreadHeapState& state, CallSite site, EntryPoint entry) {
  const std::uint32_t depth = settings.depth.load(std::memory_order_relaxed);
  const Address* frames = state.portable_frames.data();
  const std::size_t count =
      UnwindWithBoost(site.return_address, state.portable_frames.data(), depth);

  if (settings.unwinder.load(std::memory_order_relaxed) == Unwinder::kCompare) {
    const StackId fast = CaptureQuickly(state.trace, site, entry, settings.beside_jvm.load());
    if (fast != FastUnwinder::kInexpressible) {
      if (HasFrames(fast, frames, count, depth)) {
        compared_stacks.fetch_add(1, std::memory_order_relaxed);
        return fast;
      }
      RecordFault("the fast unwinder and Boost's disagree on a stack. Use unwinder=boost");
    }
  }

  StackId stack = kEmptyStack;
  for (std::size_t index = count - 1; index != 0; --index) {
    stack = stack_depot.Extend(stack, frames[index] & kAddressMask);
  }
  return stack_depot.Extend(stack, MakeFrameKey(frames[0], entry));
}

void FixOuterFrames(const void* frame) {
  constexpr std::size_t kDeepestRunner = 1 << 20;
  const Range frames{AddressOf(frame), c_library.main_stack_top};
  if (this_thread.heap == nullptr) return;
  this_thread.heap->trace.FixFrames(frames.size() <= kDeepestRunner ? frames : Range{});
}

std::uint64_t ComparedStacks() { return compared_stacks.load(); }

}  // namespace leakgate::runtime
