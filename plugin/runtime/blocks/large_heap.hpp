#pragma once

// leakgate's own heap for the blocks that are too large for the small heap. It deals in units of 4
// KiB, within spans of 2 MiB. A block lies inside one span, or takes whole spans.
//
// A freed block's addresses wait for a sweep, but its pages need not. They are "idle" until they
// move to a fresh span, which they can once their span is empty, or go back to the system. No page
// is touched that the program has not touched, so a block costs what is used of it.

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/base/id_table.hpp"
#include "runtime/base/pages.hpp"
#include "runtime/blocks/unit_map.hpp"
#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Hold LockName::kHeap to call a member that is not const.
class LargeHeap {
 public:
  static constexpr std::size_t kAlignment = 4096;
  static constexpr std::size_t kSpan = kHugePage;
  static constexpr unsigned kIdBits = 16;
  static constexpr std::size_t kLargestBlock = kSpan << (kIdBits - 1);
  // Idle pages are given back beyond this much, plus a third of the live bytes.
  static constexpr std::size_t kMostIdleBytes = 40 << 20;

  // The bytes that a block takes. One more than its size at least, so that a pointer to the end of
  // one block does not point into the next.
  static constexpr std::size_t RoomFor(std::size_t size) {
    const std::size_t room = RoundUpToSizeClass(AlignUp(size + 1, kAlignment), 2);
    return room <= kSpan ? room : AlignUp(room, kSpan);
  }

  void PlaceIn(Range addresses) { addresses_ = addresses; }
  [[nodiscard, gnu::always_inline]] bool Contains(Address address) const {
    return address - addresses_.begin < size_.load(std::memory_order_relaxed);
  }
  // Parts of it are not mapped.
  [[nodiscard]] Range extent() const { return {addresses_.begin, addresses_.begin + size_.load()}; }
  [[nodiscard]] std::size_t live_bytes() const { return live_bytes_; }
  [[nodiscard]] std::size_t idle_bytes() const { return idle_bytes_; }

  struct Room {
    Address begin = 0;  // 0 if the heap cannot grow.
    bool is_zero = true;
  };
  Room Allocate(std::size_t size);
  void Free(Address begin, std::size_t size);
  // Gives idle pages back to the system, until at most `kept_bytes` are left.
  void Trim(std::size_t kept_bytes);

  // A sweep calls BeginSweep, then KeepAddress for each pointer, then EndSweep.
  void BeginSweep();
  void KeepAddress(Address address) { SpanAt(address).taken.Set(address % kSpan / kAlignment); }
  void EndSweep();

 private:
  using Id = std::uint32_t;  // From 1.
  static constexpr std::size_t kUnits = kSpan / kAlignment;
  using Units = UnitMap<kUnits>;

  struct Span {
    std::uint16_t longest_gap;  // In `taken`. Out of date for the current span.
    std::uint16_t live_units;
    std::uint16_t idle_units;
    std::uint8_t moves;    // How often its pages have moved.
    std::uint8_t records;  // How many pages of the block table it may have touched, up to a limit.
    bool is_mapped;
    Units live;
    Units taken;  // Live, or perhaps pointed to.
    Units idle;   // Freed, and perhaps not zero.

    [[nodiscard]] bool is_empty() const { return is_mapped && live_units == 0; }
    void MeasureGaps();
  };

  [[nodiscard]] Range ExtentOf(Id first, Id count = 1) const {
    return {addresses_.begin + (first - 1) * kSpan, addresses_.begin + (first - 1 + count) * kSpan};
  }
  [[nodiscard]] Span& SpanAt(Address address) const {
    return spans_[static_cast<Id>((address - addresses_.begin) / kSpan + 1)];
  }
  template <typename Visit>
  void ForEachSpanIn(Range room, Visit visit);

  Address FindUnits(std::size_t units);
  Id FindSpanWithGap(std::size_t units);
  Address FindSpans(Id count);
  bool Map(Id first, Id end);
  bool Open(Id first, Id count);
  Id FindEmpty(Range outside);
  void MoveIdlePages(Id from, Id to, bool with_records);
  void Close(Id id);
  void DropIdlePages(Id id);
  void ConsiderSweep();

  Range addresses_;
  std::atomic<std::size_t> size_{0};
  alignas(64) Id current_ = 0;  // The span that serves the blocks that fit in one.
  std::size_t next_unit_ = 0;
  Id last_emptied_ = 0;
  Id first_unused_ = 1;  // FindSpans looks from here on.
  std::size_t empty_spans_ = 0;
  std::size_t live_bytes_ = 0;
  std::size_t live_bytes_at_sweep_ = 0;
  std::size_t freed_bytes_ = 0;  // Since the last sweep.
  std::size_t idle_bytes_ = 0;
  std::size_t idle_bytes_after_trim_ = 0;
  std::size_t stranded_bytes_ = 0;  // Freed since ConsiderSweep, less what has moved.
  IdTable<Span, kIdBits> spans_;
};

inline LargeHeap large_heap;

}  // namespace leakgate::runtime
