#include "runtime/blocks/small_heap.hpp"

#include <algorithm>
#include <utility>

#include "runtime/base/locks.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/settings.hpp"
#include "runtime/blocks/sweep_trigger.hpp"

namespace leakgate::runtime {

// The mean size of the gaps, weighted by size. At least one gap is that large.
std::size_t SmallHeap::Chunk::TypicalGap() const {
  std::size_t units = 0;
  std::size_t squares = 0;
  for (Range gap = taken.GapFrom(0); !gap.empty(); gap = taken.GapFrom(gap.end)) {
    units += gap.size();
    squares += gap.size() * gap.size();
  }
  return units == 0 ? 0 : squares / units;
}

bool SmallHeap::FindGap(Cursor& cursor, std::size_t slot) {
  if (cursor.chunk == 0) return false;
  const Address begin = BeginOf(cursor.chunk);
  const Range gap =
      chunks_[cursor.chunk].taken.GapFor(slot / kAlignment, (cursor.end - begin) / kAlignment);
  if (gap.empty()) return false;
  cursor.next = cursor.ready = cursor.zeroed = begin + gap.begin * kAlignment;
  cursor.end = begin + gap.end * kAlignment;
  return true;
}

// Zeroes up to the next 4 KiB boundary only, so that the memory is still in the L1 cache when used.
bool SmallHeap::MakeReady(Cursor& cursor, std::size_t slot) {
  if (cursor.next + slot > cursor.end && !FindGap(cursor, slot)) return false;
  cursor.ready = std::min(AlignUp(cursor.next + slot, BlockTable::kRegion), cursor.end);
  if (cursor.zeroed < cursor.ready) {
    if (chunks_[cursor.chunk].is_written && settings.zero_fill.load(std::memory_order_relaxed)) {
      std::memset(PointerTo(cursor.zeroed), 0, cursor.ready - cursor.zeroed);
    }
    cursor.zeroed = cursor.ready;
  }
  if (chunks_[cursor.chunk].is_marked()) {
    // Gaps between old blocks are seldom in the cache, and free would wait for their records.
    const auto* records = &spans_.LeafOf(cursor.next).WordAt(cursor.next);
    constexpr std::size_t kWords = BlockTable::kRegion / BlockTable::kGranule;
    for (std::size_t word = 0; word < kWords; word += 8)
      __builtin_prefetch(records + kWords + word, 1);
  }
  BlockTable::Touch(spans_.LeafOf(cursor.next), cursor.next);
  BlockTable::Touch(spans_.LeafOf(cursor.next), cursor.ready - 1);
  return true;
}

Address SmallHeap::TakeSlot(Cursors& cursors, std::size_t size, std::size_t alignment) {
  const std::size_t padded = Padded(size, alignment);
  if (!MakeReady(CursorFor(cursors, padded), SlotFor(padded))) return 0;
  if (padded != size) sweep_trigger.CountMemory(SlotFor(padded) - SlotFor(size));
  return AlignUp(TakeReadySlot(cursors, padded), alignment);
}

Address SmallHeap::TakeSlotInChunk(Share& share, std::size_t size, std::size_t alignment) {
  return TakeSlot(share.cursors, size, alignment);
}

Address SmallHeap::TakeSlotElsewhere(Share& share, std::size_t size, std::size_t alignment) {
  constexpr std::size_t kPriceOfCursors = 2 * kChunkSize;
  const std::size_t padded = Padded(size, alignment);
  for (;;) {
    {
      const ScopedLock lock(LockFor(LockName::kHeap));
      if (!share.has_cursors &&
          share.bytes_from_common >= threads_with_cursors_ * kPriceOfCursors) {
        share.has_cursors = true;
        ++threads_with_cursors_;
      }
      Cursors& cursors = share.has_cursors ? share.cursors : common_cursors_;
      if (const Address begin = share.has_cursors ? 0 : TakeSlot(cursors, size, alignment)) {
        share.bytes_from_common += SlotFor(padded);
        // Another thread can move the cursor on and sweep before the caller has recorded the block.
        block_table.Insert({begin, size, kEmptyStack, kNoContext, BlockState::kOwn});
        return begin;
      }
      if (!ChangeChunk(CursorFor(cursors, padded), SlotFor(padded))) return 0;
    }
    if (const Address begin = TakeSlotInChunk(share, size, alignment)) return begin;
  }
}

bool SmallHeap::ChangeChunk(Cursor& cursor, std::size_t slot) {
  if (cursor.chunk != 0) {
    chunks_[cursor.chunk].has_cursor = false;
    chunks_[cursor.chunk].is_written = true;
    spans_.Release(SpanOf(cursor.chunk));
    sweep_trigger.CountMemory(cursor.end - cursor.next);  // The unused rest waits for a sweep too.
  }
  cursor = {0, 0, 0, 0, TakeChunk(slot)};
  if (cursor.chunk == 0) return false;
  chunks_[cursor.chunk].has_cursor = true;
  chunks_[cursor.chunk].dropped_pages = 0;
  cursor.next = cursor.end = BeginOf(cursor.chunk);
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
    if (!OpenSpan(slot)) return 0;
    list = &lists_.back();
  }
  return std::exchange(*list, chunks_[*list].next);
}

bool SmallHeap::OpenSpan(std::size_t slot) {
  // Add the chunk records before the span can exist: a sweep needs them for every span.
  while (chunks_.last() < (spans_.last() + 1) * kChunksInSpan) {
    if (chunks_.Add() == 0) return false;
  }
  const Spans::Opened span = spans_.Open(/*will_be_filled=*/slot <= kLeastPage);
  if (span.id == 0) return false;
  for (ChunkId id = span.id * kChunksInSpan; id != 0 && SpanOf(id) == span.id; --id) {
    chunks_[id].is_written = !span.is_zero;
    chunks_[id].dropped_pages = 0;
  }
  // A chunk that no cursor wants would keep the span from moving.
  ListChunksOf(span.id, /*only_empty=*/true);
  return true;
}

// Each listed chunk has a Hold on its span, until a cursor has used the chunk and left it.
void SmallHeap::ListChunksOf(Spans::Id span, bool only_empty) {
  for (ChunkId id = span * kChunksInSpan; id != 0 && SpanOf(id) == span; --id) {
    Chunk& chunk = chunks_[id];
    if (chunk.has_cursor || (only_empty && chunk.is_marked())) continue;
    const std::size_t gap = chunk.is_marked() ? chunk.TypicalGap() : kUnits;
    if (gap * kAlignment < SlotFor(0)) continue;
    chunk.next = std::exchange(lists_[ListFor(gap)], id);
    spans_.Hold(span);
  }
}

void SmallHeap::BeginSweep() {
  for (ChunkId& first : lists_) {
    for (; first != 0; first = chunks_[first].next) spans_.Release(SpanOf(first));
  }
  spans_.ForgetReusable();
  for (ChunkId id = chunks_.last(); id != 0; --id) {
    Chunk& chunk = chunks_[id];
    if (chunk.has_cursor || !chunk.is_marked()) continue;
    chunk.live_pages = chunk.pointed_pages = 0;
    chunk.taken.Clear();
  }
}

void SmallHeap::DropPagesOf(ChunkId id, Pages pages) {
  chunks_[id].dropped_pages |= pages;
  for (unsigned left = pages; left != 0;) {
    const unsigned past_run =
        left + (left & -left);  // Adding the lowest bit carries through its run.
    const Range run{BeginOf(id) + __builtin_ctz(left) * kLeastPage,
                    BeginOf(id) + __builtin_ctz(past_run) * kLeastPage};
    if (DropPages(run).size() == kChunkSize) chunks_[id].is_written = false;
    block_table.DropRecords(run);
    left &= past_run;
  }
}

// Keeps the lowest free pages, since those are used first.
void SmallHeap::ReleaseFreePages(std::size_t spare_bytes) {
  const auto is_spare = [&spare_bytes](std::size_t bytes) {
    return std::exchange(spare_bytes, spare_bytes - std::min(spare_bytes, bytes)) >= bytes;
  };
  for (Spans::Id span = 1; span <= spans_.last(); ++span) {
    if (spans_.IsVacant(span)) continue;
    if (spans_.IsFreed(span)) {
      if (!is_spare(Spans::kSize)) spans_.Vacate(span);
      continue;
    }
    for (ChunkId id = span * kChunksInSpan; id != 0 && SpanOf(id) == span; --id) {
      const Chunk& chunk = chunks_[id];
      const auto idle = static_cast<Pages>(~(chunk.live_pages | chunk.dropped_pages));
      if (chunk.has_cursor || !chunk.is_written || idle == 0) continue;
      std::size_t bytes = 0;
      for (unsigned left = idle; left != 0; left &= left - 1) bytes += kLeastPage;
      // Stale pointers can keep a page from being used for good.
      DropPagesOf(id, is_spare(bytes) ? idle & chunk.pointed_pages : idle);
    }
  }
}

void SmallHeap::EndSweep(std::size_t spare_bytes) {
  ReleaseFreePages(spare_bytes);
  // Downward, so that each list comes out in order of address.
  for (Spans::Id span = spans_.last(); span != 0; --span) {
    // Do not list the chunks of an empty span: its pages will move to the next span opened.
    if (spans_.moves_pages() && spans_.IsFreed(span)) continue;
    if (!spans_.IsVacant(span)) {
      ListChunksOf(span, /*only_empty=*/false);
    } else if (MarkedChunksOf(span) <= kChunksInSpan / 2) {
      spans_.AddReusable(span);
    }
  }
}

SmallHeap::ChunkId SmallHeap::MarkedChunksOf(Spans::Id span) const {
  ChunkId count = 0;
  for (ChunkId id = span * kChunksInSpan; id != 0 && SpanOf(id) == span; --id) {
    count += chunks_[id].is_marked();
  }
  return count;
}

}  // namespace leakgate::runtime
