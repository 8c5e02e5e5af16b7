#pragma once

// Guesses a thread's current stack without unwinding. Code repeats itself, so the previous stack
// and the call site mostly tell which stack comes next. Each guess is stored with a "proof": every
// stack word that a walk would read, and its value. The guess is used only if all still match.

#include <array>
#include <cstdint>

#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/unwind/stack_depot.hpp"

namespace leakgate::runtime {

// A stack word that unwinding read (a return address or a saved frame pointer), and its value.
struct Fact {
  const Address* slot;
  Address value;
};

// Starts as zeroed memory.
class StackPredictor {
 public:
  // Where a walk begins.
  struct Start {
    FrameKey key;
    Address stack_pointer;
    Address frame_pointer;  // In a proof, 0 if the walk does not depend on it.
  };

  // False for a thread's first walks, so that a thread that hardly allocates touches no more pages.
  // Also false for a while after too many wrong guesses.
  [[nodiscard]] bool is_in_use() const { return is_in_use_; }

  // StackDepot::kUnknown if there is no guess, or it is wrong.
  [[gnu::always_inline]] StackId Recall(const Start& start) {
    // First try the proof that followed the previous stack last time, which needs no hash look-up.
    std::uint64_t* proof = &words_[next_proof_];
    if (!StartsAt(proof, start)) {
      next_proof_ = SlotFor(start).proof;
      proof = &words_[next_proof_];
      if (!StartsAt(proof, start)) return StackDepot::kUnknown;
      words_[last_proof_ + kSuccessorWord] = next_proof_;
    }
    // Going from the inside out reads only slots that a walk would read too, so it never touches a
    // stack that has been unmapped.
    const auto* slots = PointerTo<const Address>(start.stack_pointer);
    const std::uint64_t* end = proof + (proof[kStackAndSizeWord] >> 32);
    for (const std::uint64_t* fact = proof + kFirstFactWord; fact != end; fact += kFactsAtOnce) {
#pragma GCC unroll 4
      for (std::size_t index = 0; index < kFactsAtOnce; ++index) {
        if (Unlikely(slots[static_cast<Offset>(fact[index])] != fact[index] >> kOffsetBits)) {
          return StackDepot::kUnknown;
        }
      }
    }
    ++recalls_;
    last_proof_ = next_proof_;
    next_proof_ = proof[kSuccessorWord];
    return previous_ = static_cast<StackId>(proof[kStackAndSizeWord]);
  }

  // Call it for each stack that is not recalled.
  [[gnu::always_inline]] void CountMiss() {
    if (Unlikely(++walks_ >= kWalksInTrial + walks_to_rest_)) Reconsider();
  }

  // Call it after each walk. True if the same previous stack and call site led to `stack` last time
  // too, which makes it worth a proof.
  [[gnu::always_inline]] bool Repeats(const Start& start, StackId stack) {
    if (!is_in_use_) return false;
    words_[last_proof_ + kSuccessorWord] = 0;
    last_proof_ = next_proof_ = 0;
    latest_slot_ = &SlotFor(start);
    previous_ = stack;
    if (latest_slot_->candidate == stack) return true;
    latest_slot_->candidate = stack;
    return false;
  }

  // Stores the proof of the stack last passed to Repeats. The facts come outermost first.
  void Prove(const Start& start, const Fact* first, const Fact* last);
  void Forget();

 private:
  // A fact is packed into one word: its value, above its distance in words from the stack pointer.
  using Offset = std::uint16_t;
  static constexpr unsigned kOffsetBits = 16;
  static constexpr std::size_t kFactsAtOnce = 4;
  enum ProofWord : std::uint8_t {
    kKeyWord,
    kStackPointerWord,
    kFramePointerWord,
    kStackAndSizeWord,
    kSuccessorWord,
    kFirstFactWord,
  };

  static constexpr unsigned kSlotBits = 12;
  static constexpr std::uint32_t kWalksInTrial = 2048;

  struct Slot {
    std::uint32_t proof;  // An index into `words_`. The proof at 0 matches nothing.
    StackId candidate;
  };

  [[gnu::always_inline]] static bool StartsAt(const std::uint64_t* proof, const Start& start) {
    const Address frame_pointer = proof[kFramePointerWord];
    return proof[kKeyWord] == start.key && proof[kStackPointerWord] == start.stack_pointer &&
           (frame_pointer == 0 || frame_pointer == start.frame_pointer);
  }

  [[gnu::always_inline]] Slot& SlotFor(const Start& start) {
    const std::uint64_t mixed =
        start.key + (start.stack_pointer << 16) + (std::uint64_t{previous_} << 40);
    return slots_[mixed * 0x9E3779B97F4A7C15U >> (64 - kSlotBits)];
  }

  void Reconsider();

  bool is_in_use_;
  StackId previous_;
  std::size_t last_proof_;  // These two are indexes into `words_`.
  std::size_t next_proof_;
  std::uint64_t recalls_;  // This and `walks_` count since the last Reconsider.
  std::uint32_t walks_;
  std::uint32_t walks_to_rest_;
  std::uint32_t failed_trials_;  // In a row.
  std::uint32_t used_words_;
  Slot* latest_slot_;
  std::array<Slot, 1U << kSlotBits> slots_;
  alignas(64) std::array<std::uint64_t, 32768> words_;
};

}  // namespace leakgate::runtime
