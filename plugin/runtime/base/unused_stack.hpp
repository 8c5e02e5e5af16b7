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

// The same where the frame of a function that the caller then tail-calls will lie.
[[gnu::always_inline]] inline void ClearNextFrame() {
  std::array<volatile std::size_t, 32> frame;
#pragma GCC unroll 32
  for (volatile std::size_t& word : frame) word = 0;
}

// The same for many pages. It writes only where it must, so that an untouched page takes no memory.
template <std::size_t kBytes>
[[gnu::noinline]] void ClearWrittenStack() {
  std::array<std::size_t, kBytes / sizeof(std::size_t)> unused;
  asm volatile("" : "=m"(unused));
  for (volatile std::size_t& word : unused) {
    if (word != 0) word = 0;
  }
}

}  // namespace leakgate::runtime
