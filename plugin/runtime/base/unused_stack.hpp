#pragma once

#include <array>
#include <cstddef>
#include <cstring>

namespace leakgate::runtime {

// Zeroes the stack below the caller, so that later frames have no stale pointers in their unused
// slots.
template <std::size_t kBytes>
[[gnu::noinline]] void ClearUnusedStack() {
  std::array<char, kBytes> unused;
  explicit_bzero(unused.data(), unused.size());
}

}  // namespace leakgate::runtime
