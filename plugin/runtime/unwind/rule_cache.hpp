#pragma once

// The rule for each return address, in two levels. A thread's own is small enough to stay in the
// processor's cache, and the process's is behind it.

#include <array>
#include <cstdint>

#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/unwind/eh_frame.hpp"
#include "runtime/unwind/frame_rule.hpp"

namespace leakgate::runtime {

// An address and its rule in one word. The address's lowest bits are left to the word's place.
struct RuleWord {
  static constexpr unsigned kPlaceBits = 11;
  static_assert(kAddressBits - kPlaceBits + FrameRule::kBits <= 64);

  static std::uint64_t Pack(Address address, FrameRule rule) {
    return address >> kPlaceBits << FrameRule::kBits | rule.bits();
  }
  static bool Holds(std::uint64_t word, Address address) {
    return word >> FrameRule::kBits == address >> kPlaceBits;
  }
};

// One thread's. Starts as zeroed memory.
class RuleCache {
 public:
  [[gnu::always_inline]] FrameRule RuleFor(Address return_address) {
    const std::uint64_t word = words_[return_address % words_.size()];
    return Likely(RuleWord::Holds(word, return_address)) ? FrameRule::FromLowBits(word)
                                                         : LookFurther(return_address);
  }

  // Call it when `unload_count` has changed.
  void Clear() {
    words_.fill(0);
    latest_rows_.fill({});
  }

 private:
  FrameRule LookFurther(Address return_address);
  FrameRule Keep(Address return_address, FrameRule rule);

  std::array<std::uint64_t, 1U << RuleWord::kPlaceBits> words_;
  // One row of an unwind table serves most calls in its function.
  std::array<RuledCode, 16> latest_rows_;
  std::size_t rows_read_;
};

// The second level alone, for an address in a module.
FrameRule RuleOfProcess(Address return_address);

// Call this before anything can be loaded or mapped where an unloaded library was.
void ForgetUnloadedCode();

}  // namespace leakgate::runtime
