#include "runtime/unwind/fast_unwinder.hpp"

#include "runtime/unwind/readable_stack.hpp"
#include "runtime/unwind/system_unwinder.hpp"

namespace leakgate::runtime {

using Kind = FrameRule::Kind;

[[gnu::noinline]] void FastUnwinder::Reset(std::uint32_t depth) {
  if (!IsCurrent(depth)) {
    if (depth_ != 0) rules_.Clear();
    unloads_ = unload_count.load();
    depth_ = depth;
    predictor_.Forget();
  }
  count_ = 0;
  frames_[0].fact_count = kFactsAtOnce;
  std::fill_n(facts_.begin(), kFactsAtOnce, Fact{&frames_[0].stack_pointer, 0});
}

[[gnu::noinline]] StackId FastUnwinder::AddNewFrames() {
  std::uint32_t known = count_;
  while (frames_[known].stack == StackDepot::kUnknown) --known;
  stack_depot.Add(frames_[known].stack, &frames_[known + 1], &frames_[count_] + 1);
  return frames_[count_].stack;
}

// Makes the new trace from the `kept` outermost frames of the last one and the first `steps`
// entries of `steps_`. steps_[steps] holds the registers of the caller of the outermost new frame.
[[gnu::always_inline]] inline StackId FastUnwinder::Push(std::uint32_t kept, std::uint32_t steps) {
  count_ = kept + steps;
  Frame* frame = &frames_[kept];
  StackId stack = frame->stack;
  std::uint32_t facts = frame->fact_count;
  bool needs_frame_pointer = frame->needs_frame_pointer;
  for (const Step* caller = &steps_[steps]; caller != steps_.data(); --caller) {
    const Step& step = caller[-1];
    const auto* base = PointerTo<const Address>(caller->stack_pointer);
    const std::uint32_t outer_facts = facts;
    if (needs_frame_pointer && step.rule.saved_words() != 0) {
      facts_[facts++] = {base - step.rule.saved_words(), caller->frame_pointer};
      needs_frame_pointer = false;
    }
    if (Likely(step.rule.kind() != Kind::kOutermost)) facts_[facts++] = {base - 1, caller->key};
    if (Unlikely(fixed_frames_.Contains(step.stack_pointer))) facts = outer_facts;
    needs_frame_pointer |= step.rule.kind() == Kind::kFromFramePointer;
    stack = stack_depot.Find(stack, step.key);
    *++frame = {step.key,
                step.stack_pointer,
                step.frame_pointer,
                stack,
                static_cast<std::uint16_t>(facts),
                needs_frame_pointer};
  }
  return Likely(stack != StackDepot::kUnknown) ? stack : AddNewFrames();
}

// Whether the `depth` frames from `step` outward equal those of the last trace from frame `known`
// outward. Moves `known` outward past the frames that no later step can match.
[[gnu::always_inline]] inline bool FastUnwinder::MeetsKnownFrame(const Step& step,
                                                                 std::uint32_t depth,
                                                                 std::uint32_t& known) const {
  while (known != 0 && frames_[known].stack_pointer < step.stack_pointer) --known;
  if (!frames_[known].Matches(step.key, step.stack_pointer, step.frame_pointer) ||
      (!reaches_outermost_ && known < depth)) {
    return false;
  }
  const Fact* broken = FirstBrokenFact(known, depth);
  if (Likely(broken == nullptr)) return true;
  while (&facts_[frames_[known].fact_count] > broken) --known;
  return false;
}

StackId FastUnwinder::Walk(FrameKey key, Address stack_pointer, Address frame_pointer,
                           std::uint32_t depth) {
  if (Unlikely(system_unwinder.module.Contains(key & kAddressMask))) return kInexpressible;
  if (Unlikely(!IsCurrent(depth) || count_ > kCapacity - steps_.size())) Reset(depth);
  std::uint32_t known = count_;
  std::uint32_t walked = 0;
  ReadableStack readable(stack_pointer);
  for (;; ++walked) {
    Step& step = steps_[walked];
    step.key = key;
    step.stack_pointer = stack_pointer;
    step.frame_pointer = frame_pointer;
    // A fiber's first frame can hold anything in place of a return address.
    const bool at_end = walked != 0 && key - 1 >= kAddressMask;
    if (Unlikely(at_end || walked == depth + kSpareFrames)) {
      reaches_outermost_ = at_end;
      known = 0;
      break;
    }

    if (MeetsKnownFrame(step, std::max(depth, walked) - walked, known)) break;

    const FrameRule rule = step.rule = rules_.RuleFor(key & kAddressMask);
    if (Unlikely(rule.kind() == Kind::kInexpressible)) return kInexpressible;
    key = 0;
    if (Unlikely(rule.kind() == Kind::kOutermost)) continue;
    const Address* base = readable.BaseOf(rule, stack_pointer, frame_pointer);
    if (Unlikely(AddressOf(base) <= stack_pointer)) return kInexpressible;
    stack_pointer = AddressOf(base);
    key = base[-1];
    // The load is harmless either way, and saves a branch that cannot be predicted.
    const Address saved = *(base - std::max(rule.saved_words(), 1U));
    frame_pointer = rule.saved_words() != 0 ? saved : frame_pointer;
  }
  const StackId stack = Push(known, walked);
  const Frame& innermost = frames_[count_];
  if (Unlikely(predictor_.Repeats({innermost.key, innermost.stack_pointer, 0}, stack))) {
    predictor_.Prove({innermost.key, innermost.stack_pointer,
                      innermost.needs_frame_pointer ? innermost.frame_pointer : 0},
                     &facts_[frames_[std::max(count_, depth) - depth].fact_count],
                     &facts_[innermost.fact_count]);
  }
  return stack;
}

}  // namespace leakgate::runtime
