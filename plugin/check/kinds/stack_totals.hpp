#pragma once

#include <utility>
#include <vector>

#include "model/values/finding.hpp"
#include "runtime/blocks/block.hpp"

namespace leakgate::check {

// What each stack has outstanding at one moment.
class StackTotals {
 public:
  using Entry = std::pair<runtime::StackId, model::Amount>;

  // Counts the whole heap but for `left_out`.
  explicit StackTotals(const std::vector<runtime::Block>& left_out);

  // The stacks that have fewer blocks in `later`, and what they have given back.
  [[nodiscard]] std::vector<Entry> ReleasedUntil(const StackTotals& later) const;

 private:
  std::vector<Entry> entries_;  // By stack.
};

}  // namespace leakgate::check
