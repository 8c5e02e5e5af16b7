#pragma once

// Manages the small heap's addresses and pages, in spans of 2 MiB. When every block in a span has
// been freed, mremap moves its pages to addresses that nothing points to. So a test that allocates
// and frees in a loop gets fresh addresses from a few pages that stay in the cache, and seldom
// needs a sweep.

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/base/id_table.hpp"
#include "runtime/base/pages.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Hold LockName::kHeap to call a member that is not const.
class Spans {
 public:
  using Id = std::uint32_t;  // From 1.
  static constexpr std::size_t kSize = kHugePage;
  static constexpr unsigned kIdBits = 16;

  struct Opened {
    Id id = 0;
    bool is_zero = false;
  };

  // Chooses the addresses. Until then there are no spans.
  void PlaceIn(Range addresses);

  [[nodiscard, gnu::always_inline]] bool Contains(Address address) const {
    return address - base_ < mapped_.load(std::memory_order_relaxed);
  }
  [[nodiscard]] Address base() const { return base_; }
  [[nodiscard]] Range extent() const { return {base_, base_ + mapped_.load()}; }
  [[nodiscard]] Id last() const { return static_cast<Id>(mapped_.load() / kSize); }

  // The block table's leaf for an address in a span. Working it out is quicker than a look-up.
  [[nodiscard, gnu::always_inline]] BlockTable::Leaf& LeafOf(Address address) const {
    return *PointerTo<BlockTable::Leaf>(leaves_ + (address >> BlockTable::kLeafBits) * kLeafRoom);
  }

  // Opens a vacant span. Its id is 0 if the heap cannot grow.
  Opened Open(bool will_be_filled);

  // While a span is held, new blocks can appear in it.
  void Hold(Id id);
  void Release(Id id) { --spans_[id].holds; }

  // For a sweep. A vacant span has no pages, and must be opened before it is used.
  [[nodiscard]] bool IsVacant(Id id) const { return spans_[id].is_vacant; }
  bool IsFreed(Id id);  // Whether the span has pages, but no hold and no block.
  void Vacate(Id id);
  void ForgetReusable() { first_reusable_ = 0; }
  void AddReusable(Id id);  // Offers Open a vacant span that little points into.

  [[nodiscard]] bool moves_pages() const { return moves_pages_; }

 private:
  static constexpr std::size_t kLeafSpan = std::size_t{1} << BlockTable::kLeafBits;
  static constexpr std::size_t kLeafRoom = kLeafSpan / 2;
  static_assert(sizeof(BlockTable::Leaf) <= kLeafRoom);

  struct Span {
    std::uint32_t holds;
    bool is_vacant;
    Address freed_to;  // No block of the span starts below this address. 0 if not yet known.
    Id next_reusable;
  };

  [[nodiscard]] Range ExtentOf(Id id) const {
    return {base_ + (id - 1) * kSize, base_ + id * kSize};
  }
  Id Grow();
  Id FindFreed();
  bool TakePagesOf(Id from, Id to);
  void SetVacant(Id id, bool is_vacant);

  Address base_ = 0;
  Address limit_ = 0;
  Address leaves_ = 0;  // Where the leaf for address 0 would be.
  std::atomic<std::size_t> mapped_{0};
  alignas(64) Id first_reusable_ = 0;
  Id last_looked_at_ = 0;
  bool moves_pages_ = true;
  IdTable<Span, kIdBits> spans_;
};

}  // namespace leakgate::runtime
