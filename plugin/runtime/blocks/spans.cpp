#include "runtime/blocks/spans.hpp"

#include <algorithm>
#include <utility>

#include "runtime/blocks/sweep_trigger.hpp"
#include "runtime/process/heap_pages.hpp"

namespace leakgate::runtime {

void Spans::PlaceIn(Range addresses) {
  base_ = addresses.begin;
  limit_ = addresses.end;
  leaves_ = AlignDown(base_ / 4, kHugePage) - base_ / kLeafSpan * kLeafRoom;
}

Spans::Opened Spans::Open(bool will_be_filled) {
  const Id id = first_reusable_ != 0
                    ? std::exchange(first_reusable_, spans_[first_reusable_].next_reusable)
                    : Grow();
  if (id == 0) return {};
  const Id freed = moves_pages_ ? FindFreed() : 0;
  const bool is_zero = freed == 0 || !TakePagesOf(freed, id);
  // A heap that has filled one span is likely to fill the next, so fault its pages in at once.
  // Huge pages cost up to five times as much in a virtual machine whose host reclaims free ones.
  if (is_zero && will_be_filled && id != 1) {
    PrefaultPages(ExtentOf(id));
    PrefaultPages(block_table.RecordsOf(ExtentOf(id)));
  }
  SetVacant(id, false);
  return {id, is_zero};
}

Spans::Id Spans::Grow() {
  const Id id = last() + 1;
  const Range added = ExtentOf(id);
  // Under a limit the heap must not grow, since it never unmaps its addresses.
  if (added.end > limit_ || AddressSpaceLimit() != SIZE_MAX) return 0;
  if ((spans_.last() < id && spans_.Add() == 0) || !MapPagesAt(added)) return 0;
  if (added.begin % kLeafSpan == 0) {
    BlockTable::Leaf& leaf = LeafOf(added.begin);
    if (!MapPagesAt(RangeOf(leaf)) || !block_table.AddLeaf(added.begin, leaf)) {
      UnmapPages(PointerTo(added.begin), added.size());
      return 0;
    }
    AvoidHugePages(RangeOf(leaf));
  }
  spans_[id].is_vacant = true;
  mapped_.fetch_add(kSize);
  return id;
}

void Spans::Hold(Id id) {
  ++spans_[id].holds;
  spans_[id].freed_to = 0;
}

// Resumes the search at the live block that the last call found.
bool Spans::IsFreed(Id id) {
  Span& span = spans_[id];
  if (span.holds != 0 || span.is_vacant) return false;
  const Range extent = ExtentOf(id);
  span.freed_to = block_table.FirstRegionWithBlock(extent.ClippedTo({span.freed_to, extent.end}));
  return span.freed_to == extent.end;
}

Spans::Id Spans::FindFreed() {
  constexpr int kMostLooks = 16;
  int looks = 0;
  for (Id left = last(); left != 0 && looks < kMostLooks; --left) {
    const Id id = last_looked_at_ = last_looked_at_ % last() + 1;
    if (IsFreed(id)) return id;
    if (!spans_[id].is_vacant) ++looks;
  }
  return 0;
}

bool Spans::TakePagesOf(Id from, Id to) {
  const Moved moved = MovePagesFromUnder(ExtentOf(from), ExtentOf(to).begin);
  moves_pages_ = moved != Moved::kUnsupported;
  if (moved == Moved::kYes && block_table.MoveRecords(ExtentOf(from), ExtentOf(to).begin)) {
    SetVacant(from, true);
  } else {
    Vacate(from);
  }
  // The old span's addresses still await a sweep, but no longer take memory.
  sweep_trigger.DiscountMemory(kSize);
  sweep_trigger.CountAddresses(kSize);
  return moved == Moved::kYes;
}

void Spans::Vacate(Id id) {
  ClearMemory(ExtentOf(id));
  block_table.DropRecords(ExtentOf(id));
  SetVacant(id, true);
}

void Spans::AddReusable(Id id) { spans_[id].next_reusable = std::exchange(first_reusable_, id); }

void Spans::SetVacant(Id id, bool is_vacant) {
  spans_[id].is_vacant = is_vacant;
  block_table.SetInUse(ExtentOf(id), !is_vacant);
}

}  // namespace leakgate::runtime
