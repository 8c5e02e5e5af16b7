#pragma once

// Caches the FrameRule for each return address, in two levels. Each thread has a cache that is
// small enough to stay in the processor's cache. A miss goes to a larger one that all threads
// share.

#include <array>
#include <cstdint>

#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/unwind/eh_frame.hpp"
#include "runtime/unwind/frame_rule.hpp"

namespace leakgate::runtime {

// An address and its rule in one word. The address's lowest bits are not stored, since the word's
// index in the cache implies them.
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

// The per-thread level. Starts as zeroed memory.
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
    bookmark_.entry = 0;
  }

 private:
  FrameRule LookFurther(Address return_address);
  FrameRule Keep(Address return_address, FrameRule rule);

  std::array<std::uint64_t, 1U << RuleWord::kPlaceBits> words_;
  // The unwind table rows that were read last. One row covers most calls in its function.
  std::array<RuledCode, 16> latest_rows_;
  std::size_t rows_read_;
  std::size_t misses_;
  FrameEntryBookmark bookmark_;
};

// Looks in the shared level only. The address must be in a module.
FrameRule RuleOfProcess(Address return_address);

// Call this before anything can be loaded or mapped where an unloaded library was.
void ForgetUnloadedCode();

}  // namespace leakgate::runtime
