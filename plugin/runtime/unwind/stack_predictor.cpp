#include "runtime/unwind/stack_predictor.hpp"

#include <algorithm>

namespace leakgate::runtime {

void StackPredictor::Prove(const Start& start, const Fact* first, const Fact* last) {
  const auto count = static_cast<std::size_t>(last - first);
  const std::size_t size = kFirstFactWord + AlignUp(count, kFactsAtOnce);
  if (kFirstFactWord + used_words_ + size > words_.size()) Forget();
  latest_slot_->candidate = kEmptyStack;

  std::uint64_t* proof = &words_[kFirstFactWord + used_words_];
  for (std::size_t index = 0; index < size - kFirstFactWord; ++index) {
    const Fact& fact = *(last - 1 - std::min(index, count - 1));
    const Address distance = AddressOf(fact.slot) - start.stack_pointer;
    const auto offset = static_cast<Offset>(distance / sizeof(Address));
    if (offset * sizeof(Address) != distance || fact.value > kAddressMask) return;
    proof[kFirstFactWord + index] = fact.value << kOffsetBits | offset;
  }
  proof[kKeyWord] = start.key;
  proof[kSuccessorWord] = 0;
  proof[kStackPointerWord] = start.stack_pointer;
  proof[kFramePointerWord] = start.frame_pointer;
  proof[kStackAndSizeWord] = size << 32 | previous_;
  latest_slot_->proof = kFirstFactWord + used_words_;
  used_words_ += static_cast<std::uint32_t>(size);
}

// Turns the predictor off for a while if it misses too often. A wrong guess costs more than a right
// one saves, because right guesses do not update the last trace, so the next walk is longer.
void StackPredictor::Reconsider() {
  constexpr std::uint32_t kRecallsForEachWalk = 3;
  constexpr std::uint32_t kLongestRest = 4;
  const bool has_failed = is_in_use_ && recalls_ < std::uint64_t{kRecallsForEachWalk} * walks_;
  if (is_in_use_) failed_trials_ = has_failed ? std::min(failed_trials_ + 1, kLongestRest) : 0;
  is_in_use_ = !has_failed;
  walks_to_rest_ = has_failed ? kWalksInTrial << 2 * failed_trials_ : 0;
  walks_ = 0;
  recalls_ = 0;
}

void StackPredictor::Forget() {
  if (used_words_ != 0) slots_.fill({});
  used_words_ = 0;
  last_proof_ = next_proof_ = 0;
}

}  // namespace leakgate::runtime
