#pragma once

// What a lost block holds. The program may have protected its pages.

#include <string>

#include "runtime/blocks/block.hpp"

namespace leakgate::check {

// 0 if it has none, or it cannot be read.
runtime::Address FirstWordOf(const runtime::Block& block);

// The start of the block, if it is text or a std::string. A cut text ends in "...".
std::string TextIn(const runtime::Block& block);

}  // namespace leakgate::check
