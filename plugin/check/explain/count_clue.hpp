#pragma once

#include "check/explain/block_types.hpp"
#include "model/values/finding.hpp"
#include "runtime/record.hpp"

namespace leakgate::check {

// Says that the block is a counted object, and what its count is. False if it is not known to be
// one. Every owner of such an object points to it to the last, so no holder can be blamed.
bool ExplainCount(StackNames& names, const runtime::Block& block, const BlockType& type,
                  model::Explanation& explanation);

}  // namespace leakgate::check
