#pragma once

#include <utility>
#include <vector>

#include "model/values/finding.hpp"
#include "runtime/record.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {

// The live bytes and blocks of each allocation stack at one moment.
class StackTotals {
 public:
  using Entry = std::pair<runtime::StackId, model::Amount>;

  // Counts the whole heap except `left_out`.
  explicit StackTotals(const std::vector<runtime::Block>& left_out);

  // The stacks that have fewer blocks in `later`, each with the amount that was freed.
  [[nodiscard]] std::vector<Entry> ReleasedUntil(const StackTotals& later) const;

 private:
  std::vector<Entry> entries_;  // Sorted by stack.
};

}  // namespace leakgate::check
