#pragma once

#include <array>
#include <cstddef>
#include <cstring>

namespace leakgate::runtime {

// Zeroes the stack below the caller, so that the frames to come have no dead pointers in their
// unused slots.
template <std::size_t kBytes>
[[gnu::noinline]] void ClearUnusedStack() {
  std::array<char, kBytes> dead;
  explicit_bzero(dead.data(), dead.size());
}

}  // namespace leakgate::runtime
