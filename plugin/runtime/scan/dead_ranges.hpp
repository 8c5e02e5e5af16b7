#pragma once

#include <algorithm>
#include <bitset>
#include <cstddef>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/base/pages.hpp"
#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/core/invariant.hpp"

namespace leakgate::runtime {

// Memory whose pointers keep nothing alive. A source adds a range only where that is proven.
class DeadRanges {
 public:
  // `reason` is a string literal, for the trace.
  void Add(Range extent, const char* reason) {
    if (extent.empty() || !ranges_.Append({extent, reason})) return;
    const Address end = std::min(extent.end, extent.begin + kFilterSize * kLeastPage);
    for (Address at = AlignDown(extent.begin, kLeastPage); at < end; at += kLeastPage) {
      pages_[at / kLeastPage % kFilterSize] = true;
    }
    is_sorted_ = false;
  }
  void AddWord(Address address, const char* reason) {
    Add({address, address + sizeof(Address)}, reason);
  }

  // Call it between Add and Find.
  void Sort() {
    std::sort(ranges_.begin(), ranges_.end(), [](const Entry& left, const Entry& right) {
      return left.extent.begin < right.extent.begin;
    });
    // Then the last range that starts at or below an address decides, even if ranges overlap.
    Address end = 0;
    for (Entry& entry : ranges_) end = entry.extent.end = std::max(end, entry.extent.end);
    is_sorted_ = true;
  }

  // Why the word at `address` is dead, or null.
  [[nodiscard, gnu::always_inline]] const char* Find(Address address) const {
    LEAKGATE_INVARIANT(is_sorted_);
    if (Likely(!pages_[address / kLeastPage % kFilterSize])) return nullptr;
    const Entry* next =
        std::partition_point(ranges_.begin(), ranges_.end(),
                             [address](const Entry& each) { return each.extent.begin <= address; });
    return next != ranges_.begin() && next[-1].extent.Contains(address) ? next[-1].reason : nullptr;
  }

 private:
  static constexpr std::size_t kFilterSize = 2048;

  struct Entry {
    Range extent;
    const char* reason;
  };

  MappedVector<Entry> ranges_;
  std::bitset<kFilterSize> pages_;  // Spares most look-ups the search.
  bool is_sorted_ = true;
};

}  // namespace leakgate::runtime
