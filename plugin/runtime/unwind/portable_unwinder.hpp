#pragma once

#include <cstddef>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Room that UnwindWithBoost needs for the runtime's own frames.
constexpr std::size_t kOwnFramesAllowance = 16;

// Writes the return addresses from `innermost` outward, at most `depth`, and gives their number.
// `frames` must have room for depth + kOwnFramesAllowance.
std::size_t UnwindWithBoost(Address innermost, Address* frames, std::size_t depth);

}  // namespace leakgate::runtime
