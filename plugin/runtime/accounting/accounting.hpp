#pragma once

// Passes allocations and frees from the hooks to the tally, the budgets and the stack counts. While
// none of these is active, the hooks pay only for the branch on IsAccounting.

#include "runtime/blocks/block.hpp"
#include "runtime/blocks/settings.hpp"

namespace leakgate::runtime {

[[gnu::always_inline]] inline bool IsAccounting() {
  return Unlikely(settings.accounts.load(std::memory_order_relaxed) != 0);
}

// The block must be in the table.
void AccountAllocation(Address begin);
void AccountFree(const Block& block);

// From now on, `observer` is called for each block that is freed, inside the runtime.
void ObserveFrees(void (*observer)(const Block&));

}  // namespace leakgate::runtime
