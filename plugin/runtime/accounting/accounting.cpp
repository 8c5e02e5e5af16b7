#include "runtime/accounting/accounting.hpp"

#include "runtime/accounting/budget.hpp"
#include "runtime/accounting/snapshot.hpp"
#include "runtime/accounting/stack_counts.hpp"
#include "runtime/accounting/tally.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/origin.hpp"

namespace leakgate::runtime {
namespace {

std::atomic<void (*)(const Block&)> free_observer{nullptr};

}  // namespace

void ObserveFrees(void (*observer)(const Block&)) {
  if (free_observer.exchange(observer) == nullptr) settings.accounts.fetch_add(1);
}

void AccountAllocation(Address begin) {
  Block block;
  if (!block_table.Find(begin, block)) return;
  if (IsCountingStacks() && CountAllocation(block)) AdvanceToNextSnapshot(block.size);
  if (this_thread.heap == nullptr) return;
  TallyAllocation(this_thread.heap->tally, block);
  if (this_thread.budget != nullptr) this_thread.budget->Allocated(block);
}

void AccountFree(const Block& block) {
  if (IsCountingStacks()) CountFree(block);
  if (auto* observer = free_observer.load(std::memory_order_relaxed)) observer(block);
  if (this_thread.heap == nullptr && RenewThreadHeapState() == nullptr) return;
  TallyFree(this_thread.heap->tally, block);
  if (this_thread.budget != nullptr) this_thread.budget->Freed(block);
}

}  // namespace leakgate::runtime
