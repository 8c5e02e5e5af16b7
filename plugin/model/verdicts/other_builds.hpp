// Inlining and tail calls remove functions from a stack, so two builds see one leak under two
// causes. One of those has only functions that the other has too, and several causes can become
// one.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace leakgate::model {

using Functions = std::vector<std::string>;  // As FunctionsBelowTest gives them.

// Indexes of findings' causes and of baseline entries that may be the same leaks.
struct Pool {
  std::vector<std::size_t> causes;
  std::vector<std::size_t> entries;
};

// Puts a cause and an entry in one pool if either has all the functions of the other. Every pool
// has at least one of each.
std::vector<Pool> PoolAcrossBuilds(const std::vector<Functions>& causes,
                                   const std::vector<Functions>& entries);

}  // namespace leakgate::model
