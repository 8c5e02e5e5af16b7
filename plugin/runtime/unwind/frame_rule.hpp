#pragma once

#include <cstdint>

namespace leakgate::runtime {

// How to step from one x86-64 frame to its caller. The frame's base is the caller's stack pointer,
// and the return address lies just below it.
class FrameRule {
 public:
  enum class Kind : std::uint8_t {
    kInexpressible,  // Leave the whole stack to Boost.Stacktrace.
    kOutermost,
    kFromStackPointer,
    kFromFramePointer,
  };
  static constexpr unsigned kKindBits = 2;
  static constexpr unsigned kSavedBits = 8;
  static constexpr unsigned kBaseBits = 17;
  static constexpr unsigned kBits = kKindBits + kSavedBits + kBaseBits;

  constexpr explicit FrameRule(Kind kind = Kind::kInexpressible, std::uint32_t base_words = 0,
                               std::uint32_t saved_words = 0)
      : bits_((base_words << kSavedBits | saved_words) << kKindBits | static_cast<unsigned>(kind)) {
  }

  static constexpr FrameRule FromLowBits(std::uint64_t word) {
    FrameRule rule;
    rule.bits_ = word & ((1U << kBits) - 1);
    return rule;
  }

  [[nodiscard]] constexpr std::uint32_t bits() const { return bits_; }
  [[nodiscard]] constexpr Kind kind() const {
    return static_cast<Kind>(bits_ & ((1U << kKindBits) - 1));
  }
  // The distance in words from the stack pointer or frame pointer, as kind() says, up to the base.
  [[nodiscard]] constexpr std::uint32_t base_words() const {
    return bits_ >> (kKindBits + kSavedBits);
  }
  // The distance in words from the base down to the caller's saved frame pointer. 0 if the register
  // still holds that value.
  [[nodiscard]] constexpr std::uint32_t saved_words() const {
    return bits_ >> kKindBits & ((1U << kSavedBits) - 1);
  }

 private:
  std::uint32_t bits_;
};

}  // namespace leakgate::runtime
