#pragma once

// Unwinds by cached FrameRules, and keeps the thread's previous stack (the "last trace"). A walk
// stops at the first frame that the last trace has too, and only confirms the outer frames: every
// word that a full walk would read (a Fact) must still have its old value. Those loads do not
// depend on each other, so they cost almost nothing, and the result is exactly that of a full walk.

#include <algorithm>
#include <array>
#include <cstdint>

#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/unwind/call_site.hpp"
#include "runtime/unwind/frame_rule.hpp"
#include "runtime/unwind/rule_cache.hpp"
#include "runtime/unwind/stack_depot.hpp"
#include "runtime/unwind/stack_predictor.hpp"

namespace leakgate::runtime {

constexpr std::uint32_t kMaxDepth = 512;

// Starts as zeroed memory.
class FastUnwinder {
 public:
  static constexpr StackId kInexpressible = ~StackId{0};

  using Start = StackPredictor::Start;

  // Only the innermost `depth` frames of the result are meaningful.
  [[gnu::always_inline]] StackId Capture(const Start& start, std::uint32_t depth) {
    const Frame& innermost = frames_[count_];
    if (innermost.Matches(start.key, start.stack_pointer, start.frame_pointer) &&
        IsCurrent(depth) && FirstBrokenFact(count_, depth) == nullptr) {
      return innermost.stack;
    }
    return Walk(start.key, start.stack_pointer, start.frame_pointer, depth);
  }

  // Capture in two steps, for callers that do not need the stack to become the last trace. Recall
  // asks the predictor. If it returns StackDepot::kUnknown, call CaptureUnrecalled.
  [[gnu::always_inline]] StackId Recall(const Start& start, std::uint32_t depth) {
    return predictor_.is_in_use() && Likely(IsCurrent(depth)) ? predictor_.Recall(start)
                                                              : StackDepot::kUnknown;
  }
  [[gnu::always_inline]] StackId CaptureUnrecalled(const Start& start, std::uint32_t depth) {
    predictor_.CountMiss();
    // The predictor learns only from Walk, so skip Capture's short cut while it is in use.
    if (!predictor_.is_in_use()) return Capture(start, depth);
    return Walk(start.key, start.stack_pointer, start.frame_pointer, depth);
  }

  // The stack pointer in the outermost frame of `stack`. 0 unless `stack` is the last trace, and
  // its walk reached the end of the stack.
  [[nodiscard]] Address OutermostStackPointer(StackId stack) const {
    const bool is_last = count_ != 0 && frames_[count_].stack == stack;
    return is_last && reaches_outermost_ ? frames_[1].stack_pointer : 0;
  }

  // Promises that the frames in this part of the stack will not return before FixFrames is called
  // again, so that captures need not confirm them.
  void FixFrames(Range frames) {
    fixed_frames_ = frames;
    ForgetStacks();
  }

  void ForgetStacks() {
    count_ = 0;
    predictor_.Forget();
  }

 private:
  struct Frame {
    FrameKey key;
    Address stack_pointer;
    Address frame_pointer;
    StackId stack;
    std::uint16_t fact_count;  // The facts of this frame and of all its callers.
    // Whether unwinding from here depends on the frame pointer. Optimised code mostly uses that
    // register for ordinary values, which must not prevent a match.
    bool needs_frame_pointer;

    [[nodiscard]] bool Matches(FrameKey other_key, Address other_stack_pointer,
                               Address other_frame_pointer) const {
      return key == other_key && stack_pointer == other_stack_pointer &&
             (!needs_frame_pointer || frame_pointer == other_frame_pointer);
    }
  };

  struct Step {
    FrameKey key;
    Address stack_pointer;
    Address frame_pointer;
    FrameRule rule;
  };

  // A trace that is cut off at `depth` keeps this many extra frames, so that it is still deep
  // enough after a few functions have returned.
  static constexpr std::uint32_t kSpareFrames = 32;
  static constexpr std::uint32_t kCapacity = 4 * kMaxDepth;

  // Facts are confirmed in groups of this size. `facts_` starts with as many dummy facts, which
  // always hold, so that the last group may run past the outermost real fact.
  static constexpr std::uint16_t kFactsAtOnce = 4;

  // Whether the caches are valid: no library has been unloaded and the depth is unchanged. False
  // before the first Reset, since `depth_` is then 0.
  [[nodiscard]] bool IsCurrent(std::uint32_t depth) const {
    return unloads_ == unload_count.load(std::memory_order_relaxed) && depth_ == depth;
  }

  // Confirms `depth` frames from frame `from` outward, and returns null if all facts hold. Going
  // from the inside out reads only slots that a walk would read too, so it never touches a stack
  // that has been unmapped.
  [[nodiscard, gnu::always_inline]] const Fact* FirstBrokenFact(std::uint32_t from,
                                                                std::uint32_t depth) const {
    const Fact* last = &facts_[frames_[std::max(from, depth) - depth].fact_count];
    for (const Fact* fact = &facts_[frames_[from].fact_count]; fact > last; fact -= kFactsAtOnce) {
#pragma GCC unroll 4
      for (int back = 1; back <= kFactsAtOnce; ++back) {
        if (Unlikely(*fact[-back].slot != fact[-back].value)) return fact - back;
      }
    }
    return nullptr;
  }

  void Reset(std::uint32_t depth);
  bool MeetsKnownFrame(const Step& step, std::uint32_t depth, std::uint32_t& known) const;
  StackId Walk(FrameKey key, Address stack_pointer, Address frame_pointer, std::uint32_t depth);
  StackId Push(std::uint32_t kept, std::uint32_t steps);
  StackId AddNewFrames();

  std::uint32_t count_;
  std::uint32_t unloads_;
  std::uint32_t depth_;
  bool reaches_outermost_;
  Range fixed_frames_;
  std::array<Frame, kCapacity + 1> frames_;  // Outermost first, from index 1.
  std::array<Fact, 2 * std::size_t{kCapacity} + kFactsAtOnce + 1> facts_;
  std::array<Step, kMaxDepth + kSpareFrames + 1> steps_;  // Innermost first.
  RuleCache rules_;
  StackPredictor predictor_;
};

}  // namespace leakgate::runtime
