#pragma once

#include "check/explain/block_types.hpp"
#include "model/values/finding.hpp"

namespace leakgate::check {

// Names the members in which the statements of the allocating stack store a block of this type, as
// in `prog_ = new Prog` or `prog_ = Compile()`. That is the only trace of an owner that lay on a
// stack, and so was never freed. Gives the outermost such member, or null.
const symbols::ClassLayout::Member* ExplainStores(SourceText& source, BlockTypes& types,
                                                  const model::Stack& allocation,
                                                  const BlockType& type,
                                                  model::Explanation& explanation);

}  // namespace leakgate::check
