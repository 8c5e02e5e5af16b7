#include "runtime/blocks/large_heap.hpp"

#include <algorithm>
#include <utility>

#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/sweep_trigger.hpp"
#include "runtime/process/heap_pages.hpp"

namespace leakgate::runtime {
namespace {

// Pages that one block touched are cleared again for each later one, which may use few of them. So
// they are not moved for ever.
constexpr std::uint8_t kMostMoves = 128;
// A closed span keeps so many pages of the block table, which spares faults when it is used again.
constexpr std::uint8_t kRecordsKept = 8;
constexpr std::size_t kTrimmedAtOnce = 8 << 20;

}  // namespace

void LargeHeap::Span::MeasureGaps() {
  longest_gap = 0;
  for (Range gap = taken.GapFrom(0); !gap.empty(); gap = taken.GapFrom(gap.end)) {
    longest_gap = std::max(longest_gap, static_cast<std::uint16_t>(gap.size()));
  }
}

template <typename Visit>
void LargeHeap::ForEachSpanIn(Range room, Visit visit) {
  for (Address at = AlignDown(room.begin, kSpan); at < room.end; at += kSpan) {
    const Range part = room.ClippedTo({at, at + kSpan});
    Span& span = SpanAt(at);
    empty_spans_ -= span.is_empty();
    visit(span, Range{(part.begin - at) / kAlignment, (part.end - at) / kAlignment});
    empty_spans_ += span.is_empty();
  }
}

LargeHeap::Room LargeHeap::Allocate(std::size_t size) {
  if (size > kLargestBlock) return {};
  const std::size_t room = RoomFor(size);
  Room found{room <= kSpan ? FindUnits(room / kAlignment)
                           : FindSpans(static_cast<Id>(room / kSpan))};
  if (found.begin == 0) return {};
  ForEachSpanIn({found.begin, found.begin + room}, [&](Span& span, Range units) {
    const std::size_t reused = span.idle.Count(units);
    found.is_zero &= reused == 0;
    idle_bytes_ -= reused * kAlignment;
    span.idle_units -= static_cast<std::uint16_t>(reused);
    span.live_units += static_cast<std::uint16_t>(units.size());
    span.idle.Clear(units);
    span.live.Set(units);
    span.taken.Set(units);
    span.longest_gap = 0;
  });
  live_bytes_ += room;
  // As this heap grows, the small heap should give back what it no longer needs.
  if (live_bytes_ > 2 * live_bytes_at_sweep_ + kMostIdleBytes && sweep_trigger.MayFreeMemory()) {
    sweep_trigger.Demand();
  }
  Span& first = SpanAt(found.begin);
  if (first.records <= kRecordsKept) ++first.records;
  block_table.SetInUse({found.begin, found.begin + 1}, true);
  return found;
}

Address LargeHeap::FindUnits(std::size_t units) {
  Range gap = current_ == 0 ? Range{} : spans_[current_].taken.GapFor(units, next_unit_);
  if (gap.empty()) {
    if (current_ != 0) spans_[current_].MeasureGaps();
    const Id id = FindSpanWithGap(units);
    current_ = 0;
    if (!Open(id, 1)) return 0;
    current_ = id;
    gap = spans_[id].taken.GapFor(units, 0);
  }
  next_unit_ = gap.begin + units;
  return ExtentOf(current_).begin + gap.begin * kAlignment;
}

// Prefers a span that has pages, and then the lowest. The result can be beyond the last span.
LargeHeap::Id LargeHeap::FindSpanWithGap(std::size_t units) {
  const Id last = spans_.last();
  Id lowest = last + 1;
  for (Id left = last, id = current_; left != 0; --left) {
    id = id == last ? 1 : id + 1;
    if (spans_[id].longest_gap < units) continue;
    if (spans_[id].is_mapped) return id;
    lowest = std::min(lowest, id);
  }
  return lowest;
}

Address LargeHeap::FindSpans(Id count) {
  const auto is_unused = [this](Id id) {
    return id != current_ && spans_[id].longest_gap == kUnits;
  };
  while (first_unused_ <= spans_.last() && !is_unused(first_unused_)) ++first_unused_;
  Id first = first_unused_;
  for (Id id = first; id < first + count && id <= spans_.last(); ++id) {
    if (!is_unused(id)) first = id + 1;
  }
  return Open(first, count) ? ExtentOf(first).begin : 0;
}

bool LargeHeap::Map(Id first, Id end) {
  // Under a limit, the next allocator makes better use of the addresses.
  if (AddressSpaceLimit() != SIZE_MAX) {
    Trim(0);
    return false;
  }
  const Range extent = ExtentOf(first, end - first);
  if (extent.end > addresses_.end || !MapPagesAt(extent, /*is_promised=*/true)) return false;
  for (Id id = first; id < end; ++id) {
    if (id > spans_.last()) {
      if (spans_.Add() == 0) return false;
      spans_[id].longest_gap = kUnits;
      size_.store(id * kSpan);
    }
    spans_[id].is_mapped = true;
    spans_[id].moves = 0;
    ++empty_spans_;
  }
  return true;
}

// Maps those of the spans that are not, and gives them the idle pages of empty ones.
bool LargeHeap::Open(Id first, Id count) {
  const Id end = first + count;
  const Range all = ExtentOf(first, count);
  for (Id from = first, to = first; from < end; from = to + 1) {
    for (to = from; to < end && (to > spans_.last() || !spans_[to].is_mapped);) ++to;
    if (to == from) continue;
    if (!Map(from, to)) return false;
    Id id = from;
    // The spans of `all` are empty too, but cannot be the source.
    for (; id < to && empty_spans_ > to - first; ++id) {
      const Id source = FindEmpty(all);
      if (source == 0) break;
      MoveIdlePages(source, id, /*with_records=*/count == 1);
    }
    if (count == 1 && id == from) AvoidHugePages(all);
  }
  return true;
}

LargeHeap::Id LargeHeap::FindEmpty(Range outside) {
  const Id last = spans_.last();
  for (Id left = last, id = last_emptied_ + 1; left != 0; --left) {
    id = id == 1 ? last : id - 1;
    if (spans_[id].is_empty() && id != current_ && !outside.Contains(ExtentOf(id).begin)) {
      return last_emptied_ = id;
    }
  }
  return 0;
}

void LargeHeap::MoveIdlePages(Id from, Id to, bool with_records) {
  Span& source = spans_[from];
  Span& target = spans_[to];
  stranded_bytes_ -= std::min<std::size_t>(stranded_bytes_, source.idle_units * kAlignment);
  if (source.moves < kMostMoves && MovePages(ExtentOf(from), ExtentOf(to).begin) == Moved::kYes) {
    target.moves = source.moves + 1;
    target.idle.CopyFrom(source.idle);
    target.idle_units = std::exchange(source.idle_units, 0);
  } else {
    UnmapPages(PointerTo(ExtentOf(from).begin), kSpan);
  }
  if (with_records && source.records > kRecordsKept &&
      block_table.MoveRecords(ExtentOf(from), ExtentOf(to).begin)) {
    target.records = std::exchange(source.records, 0);
  }
  Close(from);
}

// For an empty span whose pages have gone.
void LargeHeap::Close(Id id) {
  Span& span = spans_[id];
  idle_bytes_ -= std::exchange(span.idle_units, 0) * kAlignment;
  span.idle.Clear();
  span.is_mapped = false;
  --empty_spans_;
  block_table.SetInUse(ExtentOf(id), false);
  if (span.records <= kRecordsKept) return;
  block_table.DropRecords(ExtentOf(id));
  span.records = 0;
}

void LargeHeap::Free(Address begin, std::size_t size) {
  const std::size_t room = RoomFor(size);
  ForEachSpanIn({begin, begin + room}, [](Span& span, Range units) {
    span.live.Clear(units);
    span.idle.Set(units);
    span.live_units -= static_cast<std::uint16_t>(units.size());
    span.idle_units += static_cast<std::uint16_t>(units.size());
  });
  if (SpanAt(begin).is_empty()) {
    last_emptied_ = static_cast<Id>((begin + room - 1 - addresses_.begin) / kSpan + 1);
  }
  live_bytes_ -= room;
  idle_bytes_ += room;
  freed_bytes_ += room;
  sweep_trigger.CountAddresses(room);
  const std::size_t most_idle = kMostIdleBytes + live_bytes_ / 3;
  if (room <= kSpan) stranded_bytes_ += room;
  if (stranded_bytes_ > most_idle * 2 / 3) ConsiderSweep();
  // Locked pages cannot be dropped, so do not try again at every free.
  idle_bytes_after_trim_ = std::min(idle_bytes_after_trim_, idle_bytes_ - room);
  if (idle_bytes_ > std::max(most_idle, idle_bytes_after_trim_ + kTrimmedAtOnce)) {
    Trim(most_idle - kTrimmedAtOnce);
  }
}

// Idle pages beside a live block cannot move. A sweep lets them be used where they are, and is
// worth it if faulting as many in again would take longer.
void LargeHeap::ConsiderSweep() {
  constexpr std::size_t kBytesSweptInOneFault = 8 << 10;
  stranded_bytes_ = 0;
  const std::size_t needed = sweep_trigger.work() / kBytesSweptInOneFault * kLeastPage;
  std::size_t resident = 0;
  for (Id id = spans_.last(); id != 0 && idle_bytes_ >= needed; --id) {
    const Span& span = spans_[id];
    if (span.live_units == 0 || span.idle_units == 0) continue;
    resident += ResidentBytes(ExtentOf(id)) / kUnits * span.idle_units;
    if (resident < needed) continue;
    sweep_trigger.Demand();
    return;
  }
}

void LargeHeap::Trim(std::size_t kept_bytes) {
  // Empty spans last, because their pages can still move.
  for (Id id = spans_.last(); id != 0 && idle_bytes_ > kept_bytes; --id) {
    if (spans_[id].live_units != 0 && spans_[id].idle_units != 0) DropIdlePages(id);
  }
  for (Id id = spans_.last(); id != 0 && idle_bytes_ > kept_bytes; --id) {
    const Id last = id;
    for (; id != 0 && idle_bytes_ > kept_bytes && spans_[id].is_empty(); --id) {
      if (id == current_) spans_[std::exchange(current_, 0)].MeasureGaps();
      Close(id);
    }
    if (id != last) UnmapPages(PointerTo(ExtentOf(id + 1).begin), (last - id) * kSpan);
    if (id == 0) break;
  }
  idle_bytes_after_trim_ = idle_bytes_;
}

void LargeHeap::DropIdlePages(Id id) {
  Span& span = spans_[id];
  const Address base = ExtentOf(id).begin;
  for (Range run = span.idle.RunFrom(0); !run.empty(); run = span.idle.RunFrom(run.end)) {
    const Range dropped = DropPages({base + run.begin * kAlignment, base + run.end * kAlignment});
    if (dropped.empty()) continue;
    span.idle.Clear({(dropped.begin - base) / kAlignment, (dropped.end - base) / kAlignment});
    span.idle_units -= static_cast<std::uint16_t>(dropped.size() / kAlignment);
    idle_bytes_ -= dropped.size();
    if (span.records > kRecordsKept) block_table.DropRecords(dropped);
  }
}

void LargeHeap::BeginSweep() {
  for (Id id = spans_.last(); id != 0; --id) spans_[id].taken.CopyFrom(spans_[id].live);
}

void LargeHeap::EndSweep() {
  // Pages that have been idle for two sweeps are not likely to be needed.
  Trim(2 * std::exchange(freed_bytes_, 0));
  for (Id id = spans_.last(); id != 0; --id) spans_[id].MeasureGaps();
  current_ = 0;
  first_unused_ = 1;
  live_bytes_at_sweep_ = live_bytes_;
  stranded_bytes_ = 0;
}

}  // namespace leakgate::runtime
