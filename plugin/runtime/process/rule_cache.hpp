#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/base/address.hpp"
#include "runtime/base/branch.hpp"
#include "runtime/process/eh_frame.hpp"
#include "runtime/process/frame_rule.hpp"

namespace leakgate::runtime {

// The rule for each return address. An address and its rule share one word, so threads read the
// cache without a lock.
class RuleCache {
 public:
  [[gnu::always_inline]] FrameRule RuleFor(Address return_address) {
    const Set& set = SetOf(return_address);
    const std::uint64_t first = set[0].load(std::memory_order_relaxed);
    const std::uint64_t second = set[1].load(std::memory_order_relaxed);
    const std::uint64_t word = Holds(first, return_address) ? first : second;
    return Likely(Holds(word, return_address)) ? FrameRule::FromLowBits(word)
                                               : LookFurther(return_address);
  }

  void Prefault() const;
  void Clear();

 private:
  static constexpr unsigned kSetBits = 12;
  static constexpr unsigned kRuleBits = FrameRule::kBits;
  static_assert(kAddressBits - kSetBits + kRuleBits <= 64);

  // One line of the processor's cache, with the latest rule first. Two rules that are in use at
  // once are both found without a write.
  using Set = std::array<std::atomic<std::uint64_t>, 8>;

  Set& SetOf(Address address) { return sets_[address & ((1U << kSetBits) - 1)]; }
  static std::uint64_t TagOf(Address address) { return address >> kSetBits; }
  static bool Holds(std::uint64_t word, Address address) {
    return word >> kRuleBits == TagOf(address);
  }

  FrameRule LookFurther(Address return_address);
  FrameRule Learn(Address return_address);
  // Call it under the lock, so that no rule is moved past a Clear.
  void PutFirst(Address return_address, FrameRule rule);

  alignas(64) std::array<Set, 1U << kSetBits> sets_{};
  // Under the lock. One row of an unwind table serves most calls in its function.
  std::array<RuledCode, 16> latest_rows_{};
  std::size_t rows_read_ = 0;
};

inline RuleCache rule_cache;

// Call this before anything can be loaded or mapped where an unloaded library was.
void ForgetUnloadedCode();

}  // namespace leakgate::runtime
