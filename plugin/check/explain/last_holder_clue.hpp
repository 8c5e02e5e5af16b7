#pragma once

#include "check/explain/block_types.hpp"
#include "model/values/finding.hpp"
#include "runtime/history/last_holders.hpp"

namespace leakgate::check {

// Says which freed block held the last pointer to a block that `allocation` made, and where that
// holder was freed. Gives the holder's member, if it is known.
const symbols::ClassLayout::Member* ExplainLastHolder(StackNames& names, BlockTypes& types,
                                                      const model::Stack& allocation,
                                                      const runtime::LastHolder& holder,
                                                      model::Explanation& explanation);

}  // namespace leakgate::check
