#pragma once

#include <cstddef>

#include "runtime/blocks/block.hpp"
#include "runtime/blocks/small_heap.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {

inline std::size_t UsableSize(const Block& block) {
  return small_heap.Contains(block.begin) ? SmallHeap::UsableSize(block.size)
                                          : next_allocator.usable_size(PointerTo(block.begin));
}

}  // namespace leakgate::runtime
