#include "runtime/heap/accounting.hpp"

#include "runtime/heap/block_table.hpp"
#include "runtime/heap/budget.hpp"
#include "runtime/heap/origin.hpp"
#include "runtime/heap/snapshot.hpp"
#include "runtime/heap/stack_counts.hpp"

namespace leakgate::runtime {

void AccountAllocation(Address begin) {
  Block block;
  if (!block_table.Find(begin, block)) return;
  if (IsCountingStacks() && CountAllocation(block)) AdvanceToNextSnapshot(block.size);
  if (this_thread.heap == nullptr) return;
  this_thread.heap->tally.Allocated(block);
  if (this_thread.budget != nullptr) this_thread.budget->Allocated(block);
}

void AccountFree(const Block& block) {
  if (IsCountingStacks()) CountFree(block);
  if (this_thread.heap == nullptr && RenewThreadHeapState() == nullptr) return;
  this_thread.heap->tally.Freed(block);
  if (this_thread.budget != nullptr) this_thread.budget->Freed(block);
}

}  // namespace leakgate::runtime
