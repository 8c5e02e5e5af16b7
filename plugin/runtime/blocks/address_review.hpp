#pragma once

// The heaps' side of a sweep. The sweep tells it every live block and every word that it reads.
// When it is finished, the freed addresses that no word points to can be used again.

#include <cstddef>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"
#include "runtime/blocks/large_heap.hpp"
#include "runtime/blocks/small_heap.hpp"

namespace leakgate::runtime {

// Hold LockName::kScan and LockName::kHeap for its lifetime.
class AddressReview {
 public:
  AddressReview();
  AddressReview(const AddressReview&) = delete;
  AddressReview& operator=(const AddressReview&) = delete;

  // Words outside this range need not be passed to KeepAddress.
  [[nodiscard]] Range wanted() const { return wanted_; }

  [[gnu::always_inline]] static void KeepBlock(const Block& block) {
    if (small_heap.Contains(block.begin)) small_heap.KeepSlot(block.begin, block.size);
  }
  [[gnu::always_inline]] void KeepAddress(Address address) {
    if (small_heap.Contains(address)) {
      small_heap.KeepAddress(address);
    } else if (large_heap.Contains(address)) {
      large_heap.KeepAddress(address);
    } else if (has_quarantine_) {
      KeepQuarantined(address);
    }
  }

  // `work` is roughly the bytes that were read. With `trims`, all free pages go back to the system.
  void Finish(std::size_t work, bool trims);

 private:
  void KeepQuarantined(Address address);

  bool has_quarantine_;
  Range wanted_;
  MappedVector<Address> marked_;
};

}  // namespace leakgate::runtime
