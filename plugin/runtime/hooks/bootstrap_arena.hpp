#pragma once

// A static buffer that serves malloc during start-up. We find the next allocator with dlsym, which
// can itself allocate.

#include <array>
#include <cstddef>

#include "runtime/core/address.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {

alignas(16) inline std::array<char, 8192> bootstrap_arena;

[[gnu::always_inline]] inline bool IsBootstrapBlock(const void* block) {
  return RangeOf(bootstrap_arena).Contains(AddressOf(block));
}

NextAllocator BootstrapAllocator();
std::size_t BootstrapBlockSize(void* block);

// realloc for a bootstrap block. The new one comes from the next allocator.
void* MoveBootstrapBlock(void* block, std::size_t size);

}  // namespace leakgate::runtime
