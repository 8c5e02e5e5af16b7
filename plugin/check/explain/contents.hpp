#pragma once

// What a lost block holds. The program may have protected its pages.

#include <cstddef>
#include <cstdint>
#include <string>

#include "runtime/record.hpp"

namespace leakgate::check {

// The unsigned number of `size` bytes at `offset`. 0 if that is outside the block or cannot be
// read.
std::uint64_t NumberIn(const runtime::Block& block, std::size_t offset, std::size_t size);

inline runtime::Address FirstWordOf(const runtime::Block& block) {
  return NumberIn(block, 0, sizeof(void*));
}

// The start of the block, if it is text or a std::string. A cut text ends in "...".
std::string TextIn(const runtime::Block& block);

}  // namespace leakgate::check
