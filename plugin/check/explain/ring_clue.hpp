#pragma once

#include <cstdint>

#include "check/explain/block_types.hpp"
#include "model/values/finding.hpp"
#include "runtime/scan.hpp"

namespace leakgate::check {

// Describes a ring of std::shared_ptr through the unreached block number `first`. False if it is in
// none. A cycle of other pointers, as in a doubly linked list, is not why its blocks are lost.
bool ExplainRing(StackNames& names, BlockTypes& types, const runtime::ScanResult& scan,
                 std::uint32_t first, model::Explanation& explanation);

}  // namespace leakgate::check
