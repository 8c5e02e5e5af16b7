#include "runtime/blocks/small_heap.hpp"

#include <algorithm>
#include <utility>

#include "runtime/base/locks.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/settings.hpp"

namespace leakgate::runtime {

std::size_t SmallHeap::Chunk::FirstUnit(std::size_t from, bool is_taken) const {
  const std::uint64_t flip = is_taken ? 0 : ~std::uint64_t{0};
  std::uint64_t wanted = ~std::uint64_t{0} << from % 64;
  for (std::size_t word = from / 64; word < taken.size(); ++word, wanted = ~std::uint64_t{0}) {
    const std::uint64_t bits = (taken[word].load(std::memory_order_relaxed) ^ flip) & wanted;
    if (bits != 0) return word * 64 + __builtin_ctzl(bits);
  }
  return kUnits;
}

Range SmallHeap::Chunk::GapFrom(std::size_t unit) const {
  const std::size_t begin = FirstUnit(unit, false);
  return {begin, FirstUnit(begin, true)};
}

// The mean size of the gaps, weighted by size. At least one gap is that large.
std::size_t SmallHeap::Chunk::TypicalGap() const {
  std::size_t units = 0;
  std::size_t squares = 0;
  for (Range gap = GapFrom(0); !gap.empty(); gap = GapFrom(gap.end)) {
    units += gap.size();
    squares += gap.size() * gap.size();
  }
  return units == 0 ? 0 : squares / units;
}

bool SmallHeap::FindGap(Cursor& cursor, std::size_t slot) {
  if (cursor.chunk == 0) return false;
  const Chunk& chunk = chunks_[cursor.chunk];
  const Address begin = BeginOf(cursor.chunk);
  for (std::size_t unit = (cursor.end - begin) / kAlignment; unit < kUnits;) {
    const Range gap = chunk.GapFrom(unit);
    unit = gap.end;
    if (gap.size() * kAlignment < slot) continue;
    cursor.next = cursor.ready = cursor.zeroed = begin + gap.begin * kAlignment;
    cursor.end = begin + gap.end * kAlignment;
    return true;
  }
  return false;
}

// Zeroes up to the next 4 KiB boundary only, so that the memory is still in the L1 cache when used.
bool SmallHeap::MakeReady(Cursors& cursors, std::size_t size) {
  Cursor& cursor = CursorFor(cursors, size);
  const std::size_t slot = SlotFor(size);
  if (cursor.next + slot > cursor.end && !FindGap(cursor, slot)) return false;
  cursor.ready = std::min(AlignUp(cursor.next + slot, BlockTable::kRegion), cursor.end);
  if (cursor.zeroed < cursor.ready) {
    if (chunks_[cursor.chunk].is_written && settings.zero_fill.load(std::memory_order_relaxed)) {
      std::memset(PointerTo(cursor.zeroed), 0, cursor.ready - cursor.zeroed);
    }
    cursor.zeroed = cursor.ready;
  }
  BlockTable::Touch(spans_.LeafOf(cursor.next), cursor.next);
  BlockTable::Touch(spans_.LeafOf(cursor.next), cursor.ready - 1);
  return true;
}

bool SmallHeap::MakeReadyInOtherChunk(Cursors& cursors, std::size_t size) {
  Cursor& cursor = CursorFor(cursors, size);
  do {
    const ScopedLock lock(LockFor(LockName::kHeap));
    if (cursor.chunk != 0) {
      chunks_[cursor.chunk].has_cursor = false;
      chunks_[cursor.chunk].is_written = true;
      spans_.Release(SpanOf(cursor.chunk));
    }
    cursor = {0, 0, 0, 0, TakeChunk(SlotFor(size))};
    if (cursor.chunk == 0) return false;
    chunks_[cursor.chunk].has_cursor = true;
    cursor.next = cursor.end = BeginOf(cursor.chunk);
  } while (!MakeReady(cursors, size));
  return true;
}

std::size_t SmallHeap::ListFor(std::size_t gap) {
  if (gap == kUnits) return kLists - 1;
  return gap < kExactLists ? gap : std::min(kExactLists - 1 + gap / kExactLists, kLists - 2);
}

// Prefers the smallest gaps that fit, so that long-lived blocks end up side by side.
SmallHeap::ChunkId SmallHeap::TakeChunk(std::size_t slot) {
  const std::size_t least = ListFor(slot / kAlignment - 1) + 1;
  ChunkId* list =
      std::find_if(lists_.begin() + least, lists_.end(), [](ChunkId first) { return first != 0; });
  if (list == lists_.end()) {
    if (!OpenSpan()) return 0;
    list = &lists_.back();
  }
  return std::exchange(*list, chunks_[*list].next);
}

bool SmallHeap::OpenSpan() {
  // Add the chunk records before the span can exist: a sweep needs them for every span.
  while (chunks_.last() < (spans_.last() + 1) * kChunksInSpan) {
    if (chunks_.Add() == 0) return false;
  }
  const Spans::Opened span = spans_.Open();
  if (span.id == 0) return false;
  for (ChunkId id = span.id * kChunksInSpan; id != 0 && SpanOf(id) == span.id; --id) {
    chunks_[id].is_written = !span.is_zero;
  }
  ListChunksOf(span.id);
  return true;
}

// Each listed chunk has a Hold on its span, until a cursor has used the chunk and left it.
void SmallHeap::ListChunksOf(Spans::Id span) {
  for (ChunkId id = span * kChunksInSpan; id != 0 && SpanOf(id) == span; --id) {
    Chunk& chunk = chunks_[id];
    if (chunk.has_cursor) continue;
    const std::size_t gap = chunk.is_marked ? chunk.TypicalGap() : kUnits;
    if (gap * kAlignment < SlotFor(0)) continue;
    chunk.next = std::exchange(lists_[ListFor(gap)], id);
    spans_.Hold(span);
  }
}

void SmallHeap::BeginSweep() {
  for (ChunkId& first : lists_) {
    for (; first != 0; first = chunks_[first].next) spans_.Release(SpanOf(first));
  }
  spans_.ForgetUnreferenced();
  for (ChunkId id = chunks_.last(); id != 0; --id) {
    Chunk& chunk = chunks_[id];
    if (chunk.has_cursor || !std::exchange(chunk.is_marked, false)) continue;
    for (std::atomic<std::uint64_t>& word : chunk.taken) word.store(0, std::memory_order_relaxed);
  }
}

void SmallHeap::KeepSlot(Address begin, std::size_t size) {
  std::size_t unit = (begin - extent().begin) / kAlignment;
  const std::size_t end = unit + SlotFor(size) / kAlignment;
  Chunk& chunk = ChunkOf(unit);
  for (; unit < end; unit = AlignUp(unit + 1, 64)) {
    const std::size_t count = std::min<std::size_t>(end - unit, 64);
    chunk.Take(unit % kUnits / 64, ~std::uint64_t{0} >> (64 - count) << unit % 64);
  }
}

void SmallHeap::EndSweep(std::size_t spare_bytes) {
  // Downward, so that each list comes out in order of address.
  for (Spans::Id span = spans_.last(); span != 0; --span) {
    if (spans_.IsFreed(span)) {
      if (spare_bytes < Spans::kSize) spans_.Vacate(span);
      spare_bytes -= std::min(spare_bytes, Spans::kSize);
      // Do not list the chunks of an empty span: its pages will move to the next span opened.
      if (spans_.moves_pages() && !spans_.IsVacant(span)) continue;
    }
    if (!spans_.IsVacant(span)) {
      ListChunksOf(span);
    } else if (!IsMarked(span)) {
      spans_.AddUnreferenced(span);
    }
  }
}

bool SmallHeap::IsMarked(Spans::Id span) const {
  for (ChunkId id = span * kChunksInSpan; id != 0 && SpanOf(id) == span; --id) {
    if (chunks_[id].is_marked) return true;
  }
  return false;
}

}  // namespace leakgate::runtime
