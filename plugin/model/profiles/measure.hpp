#pragma once

#include <cstdint>

#include "model/profiles/profile.hpp"

namespace leakgate::model {

// Sums that wrap around instead of overflowing, because a dump can claim any figure.
constexpr std::int64_t WrappingSum(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + right);
}

constexpr std::uint64_t Magnitude(std::int64_t value) {
  return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

// A new amount less the old one. In a profile that is not a difference, the old amount is zero.
struct Change {
  std::int64_t bytes = 0;
  std::int64_t blocks = 0;

  [[nodiscard]] bool empty() const { return bytes == 0 && blocks == 0; }
  Change& operator+=(const Change& other) {
    bytes = WrappingSum(bytes, other.bytes);
    blocks = WrappingSum(blocks, other.blocks);
    return *this;
  }
};

inline Change operator-(const Amount& after, const Amount& before) {
  return {static_cast<std::int64_t>(after.bytes - before.bytes),
          static_cast<std::int64_t>(after.blocks - before.blocks)};
}

// Which of pprof's four figures is wanted. The default is inuse_space.
struct Measure {
  bool allocated = false;  // Freed blocks count too.
  bool objects = false;    // Blocks rather than bytes.

  [[nodiscard]] const Amount& After(const Sample& sample) const {
    return allocated ? sample.allocated : sample.in_use;
  }
  [[nodiscard]] const Amount& Before(const Sample& sample) const {
    return allocated ? sample.base_allocated : sample.base_in_use;
  }
  [[nodiscard]] Change ChangeOf(const Sample& sample) const {
    return After(sample) - Before(sample);
  }
  [[nodiscard]] std::int64_t ValueOf(const Change& change) const {
    return objects ? change.blocks : change.bytes;
  }
  [[nodiscard]] std::int64_t ValueOf(const Sample& sample) const {
    return ValueOf(ChangeOf(sample));
  }

  [[nodiscard]] const char* name() const {
    if (allocated) return objects ? "alloc_objects" : "alloc_space";
    return objects ? "inuse_objects" : "inuse_space";
  }
};

}  // namespace leakgate::model
