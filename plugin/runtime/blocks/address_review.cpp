#include "runtime/blocks/address_review.hpp"

#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/quarantine.hpp"
#include "runtime/blocks/sweep_trigger.hpp"

namespace leakgate::runtime {

AddressReview::AddressReview()
    : has_quarantine_(HasUnsweptBlocks()),
      wanted_(has_quarantine_ ? Range{BlockTable::kLowestBlock, kAddressMask}
                              : Range{small_heap.extent().begin, large_heap.extent().end}) {
  sweep_trigger.BeginSweep();
  small_heap.BeginSweep();
  large_heap.BeginSweep();
}

void AddressReview::KeepQuarantined(Address address) {
  const Address freed = block_table.FindFreedAround(address);
  if (freed != 0 && !block_table.IsMarked(freed) && marked_.Append(freed)) {
    block_table.ToggleMark(freed);
  }
}

void AddressReview::Finish(std::size_t work, bool trims) {
  sweep_trigger.EndSweep(work);
  small_heap.EndSweep(trims ? 0 : sweep_trigger.spare_bytes());
  large_heap.EndSweep();
  if (trims) large_heap.Trim(0);
  ReleaseUnmarkedBlocks();
  for (const Address begin : marked_) block_table.ToggleMark(begin);
}

}  // namespace leakgate::runtime
