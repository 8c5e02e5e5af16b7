#pragma once

// The fast unwinder. It walks by cached rules until it meets a frame of the thread's previous
// trace, and then only confirms the rest: every word that a full walk would read must still hold
// what it held. Those loads do not depend on each other, so they cost almost nothing, and the
// result is exactly that of a full walk.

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

  // The same in two steps, where the stack need not become the last trace. The first gives
  // StackDepot::kUnknown if the second is needed.
  [[gnu::always_inline]] StackId Recall(const Start& start, std::uint32_t depth) {
    return predictor_.is_in_use() && Likely(IsCurrent(depth)) ? predictor_.Recall(start)
                                                              : StackDepot::kUnknown;
  }
  [[gnu::always_inline]] StackId CaptureUnrecalled(const Start& start, std::uint32_t depth) {
    predictor_.CountMiss();
    // Only a walk leads to a proof.
    if (!predictor_.is_in_use()) return Capture(start, depth);
    return Walk(start.key, start.stack_pointer, start.frame_pointer, depth);
  }

  // In the outermost frame of `stack`. 0 unless that is the last trace, and the walk came to an
  // end.
  [[nodiscard]] Address OutermostStackPointer(StackId stack) const {
    const bool is_last = count_ != 0 && frames_[count_].stack == stack;
    return is_last && reaches_outermost_ ? frames_[1].stack_pointer : 0;
  }

  // The frames in this part of the stack will not return before the next call, so a trace need not
  // confirm them.
  void FixFrames(Range frames) {
    fixed_frames_ = frames;
    count_ = 0;
    predictor_.Forget();
  }

  void ForgetStacksAfter(StackId last) {
    while (frames_[count_].stack > last) --count_;
    predictor_.ForgetStacksAfter(last);
  }

 private:
  struct Frame {
    FrameKey key;
    Address stack_pointer;
    Address frame_pointer;
    StackId stack;
    std::uint16_t fact_count;  // Its own and those of every frame outside it.
    // In optimised code the register is mostly an ordinary one, whose value must not matter.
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

  // A cut trace keeps some frames more than it needs, so that it survives a few returns.
  static constexpr std::uint32_t kSpareFrames = 32;
  static constexpr std::uint32_t kCapacity = 4 * kMaxDepth;

  // Facts are confirmed this many at a time, and so many that always hold come before the first.
  static constexpr std::uint16_t kFactsAtOnce = 4;

  // Never at first.
  [[nodiscard]] bool IsCurrent(std::uint32_t depth) const {
    return unloads_ == unload_count.load(std::memory_order_relaxed) && depth_ == depth;
  }

  // Confirms `depth` frames from frame `from` outward. Inner facts come first: a walk would read
  // each of these slots too, so none can lie in a stack that has been unmapped.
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
