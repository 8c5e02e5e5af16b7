#include "check/kinds/stack_totals.hpp"

#include <algorithm>
#include <unordered_map>

#include "runtime/scan.hpp"

namespace leakgate::check {
namespace {

model::Amount Less(model::Amount whole, model::Amount part) {
  return {whole.bytes - std::min(whole.bytes, part.bytes),
          whole.blocks - std::min(whole.blocks, part.blocks)};
}

bool ByStack(const StackTotals::Entry& left, const StackTotals::Entry& right) {
  return left.first < right.first;
}

}  // namespace

StackTotals::StackTotals(const std::vector<runtime::Block>& left_out) {
  std::unordered_map<runtime::StackId, model::Amount> by_stack;
  runtime::block_table.ForEach([&by_stack](const runtime::Block& block) {
    if (runtime::CanBeFinding(block)) by_stack[block.stack] += {block.size, 1};
  });
  for (const runtime::Block& block : left_out) {
    by_stack[block.stack] = Less(by_stack[block.stack], {block.size, 1});
  }
  entries_.assign(by_stack.begin(), by_stack.end());
  std::sort(entries_.begin(), entries_.end(), ByStack);
}

std::vector<StackTotals::Entry> StackTotals::ReleasedUntil(const StackTotals& later) const {
  std::vector<Entry> released;
  for (const Entry& entry : entries_) {
    const auto now = std::lower_bound(later.entries_.begin(), later.entries_.end(), entry, ByStack);
    const bool is_there = now != later.entries_.end() && now->first == entry.first;
    const model::Amount amount = is_there ? Less(entry.second, now->second) : entry.second;
    if (amount.blocks != 0) released.emplace_back(entry.first, amount);
  }
  return released;
}

}  // namespace leakgate::check
