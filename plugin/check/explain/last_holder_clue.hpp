#pragma once

#include "check/explain/block_types.hpp"
#include "model/values/finding.hpp"
#include "runtime/record.hpp"

namespace leakgate::check {

// A freed block that still pointed to a lost one.
class LastHolderClue {
 public:
  // `allocation` made the lost block.
  LastHolderClue(StackNames& names, BlockTypes& types, const model::Stack& allocation,
                 const runtime::LastHolder& holder);

  // The class that the holder's member is declared to point to, or null.
  [[nodiscard]] const symbols::ClassLayout* Pointee() const;

  // Says that the holder was deleted through a base without a virtual destructor. False if it was
  // not.
  bool ExplainMissingDestructor(model::Explanation& explanation) const;

  // Names the holder and where it was freed, unless it may only have borrowed the block.
  void Explain(const runtime::Block& block, model::Explanation& explanation) const;

 private:
  [[nodiscard]] bool IsLastInProgram() const;
  [[nodiscard]] bool LooksLikeOwner(const runtime::Block& block) const;
  void Describe(model::Explanation& explanation) const;

  StackNames& names_;
  BlockTypes& types_;
  const model::Stack& allocation_;
  runtime::LastHolder holder_;
  const model::Stack& holder_allocation_;
  const model::Stack& release_;
  BlockType type_;
  const symbols::ClassLayout::Member* member_;  // Null if unknown.
};

}  // namespace leakgate::check
