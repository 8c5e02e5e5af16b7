#pragma once

// The hooks' way to the tally and the budgets. While there is none, it costs them one branch.

#include "runtime/blocks/block.hpp"
#include "runtime/blocks/settings.hpp"

namespace leakgate::runtime {

[[gnu::always_inline]] inline bool IsAccounting() {
  return Unlikely(settings.accounts.load(std::memory_order_relaxed) != 0);
}

// The block must be in the table.
void AccountAllocation(Address begin);
void AccountFree(const Block& block);

}  // namespace leakgate::runtime
