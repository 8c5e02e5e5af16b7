#pragma once

#include <cstddef>

#include "runtime/blocks/block.hpp"
#include "runtime/blocks/large_heap.hpp"
#include "runtime/blocks/small_heap.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {

inline bool IsInOwnHeap(Address address) {
  return small_heap.Contains(address) || large_heap.Contains(address);
}

inline std::size_t UsableSize(const Block& block) {
  if (small_heap.Contains(block.begin)) return SmallHeap::UsableSize(block.size);
  // The rest of its room has not been cleared.
  if (large_heap.Contains(block.begin)) return block.size;
  return next_allocator.usable_size(PointerTo(block.begin));
}

}  // namespace leakgate::runtime
