#pragma once

// leakgate's own heap for small blocks, in place of glibc's. Each thread allocates by bumping a
// cursor through a gap (a run of free memory), and `free` only changes the block's record. An
// address is reused only after a sweep has found no pointer to it, so a stale pointer never leads
// to a new block.
//
// The heap's spans are cut into 32 KiB chunks, and those into 16-byte units. There are no free
// lists: a sweep marks the units that are live or pointed to, and the unmarked runs are the gaps.

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/base/id_table.hpp"
#include "runtime/blocks/spans.hpp"
#include "runtime/blocks/unit_map.hpp"
#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"

namespace leakgate::runtime {

class SmallHeap {
 public:
  static constexpr std::size_t kAlignment = 16;
  static constexpr std::size_t kLargestSlot = 8 << 10;
  static constexpr std::size_t kLargestBlock = kLargestSlot - sizeof(Address);
  static constexpr std::size_t kLeastSizeClass = 512;
  using ChunkId = std::uint32_t;  // From 1.

  // The unused rest of the gap that a thread allocates from. Starts as zeroed memory.
  struct Cursor {
    Address next;
    // Slots below this address need no more work: they are zeroed, and BlockTable::Touch has been
    // called for them in this epoch.
    Address ready;
    Address zeroed;
    Address end;
    ChunkId chunk;
  };
  // A thread has a cursor for each power of two of size, so that small blocks do not split large
  // gaps.
  using Cursors = std::array<Cursor, 8>;

  // A thread's share of the heap. Each cursor holds a chunk, which adds up over thousands of
  // threads. So a thread uses common cursors until it has allocated enough to earn its own, and
  // that takes more with each thread that has. Starts as zeroed memory.
  struct Share {
    Cursors cursors;
    std::size_t bytes_from_common;
    bool has_cursors;
  };

  // The bytes that a block takes: below kLeastSizeClass, as many as in glibc's heap. The slot's
  // last word stays unused, so that a pointer to the end of one block does not point into the next.
  [[gnu::always_inline]] static constexpr std::size_t SlotFor(std::size_t size) {
    const std::size_t slot = std::max(AlignUp(size + sizeof(Address), kAlignment), 2 * kAlignment);
    return slot <= kLeastSizeClass ? slot : RoundUpToSizeClass(slot, 3);
  }
  // A block that is aligned to a page may be treated as that page's owner, so it is not served.
  static constexpr bool Serves(std::size_t size, std::size_t alignment) {
    return size <= kLargestBlock && alignment < kLeastPage &&
           Padded(size, alignment) <= kLargestBlock;
  }
  static constexpr std::size_t UsableSize(std::size_t size) {
    return SlotFor(size) - sizeof(Address);
  }

  Spans& spans() { return spans_; }
  [[nodiscard, gnu::always_inline]] bool Contains(Address address) const {
    return spans_.Contains(address);
  }
  [[nodiscard]] Range extent() const { return spans_.extent(); }

  // 0 if the cursor has no slot ready. Call TakeSlotInChunk then.
  [[gnu::always_inline]] static Address TakeReadySlot(Cursors& cursors, std::size_t size) {
    Cursor& cursor = CursorFor(cursors, size);
    const Address begin = cursor.next;
    if (Unlikely(begin + SlotFor(size) > cursor.ready)) return 0;
    cursor.next = begin + SlotFor(size);
    if (begin == 0) __builtin_unreachable();
    return begin;
  }
  static void BeginEpoch(Cursors& cursors) {
    for (Cursor& cursor : cursors) cursor.ready = cursor.next;
  }

  // TakeSlotInChunk gives 0 if the cursor's chunk has no gap that fits, and TakeSlotElsewhere if
  // the heap cannot grow. The caller must put the block in the table before it takes another slot.
  Address TakeSlotInChunk(Share& share, std::size_t size, std::size_t alignment);
  Address TakeSlotElsewhere(Share& share, std::size_t size, std::size_t alignment);

  // A sweep holds LockName::kHeap. It calls BeginSweep, then KeepSlot for each live block and
  // KeepAddress for each pointer, then EndSweep. Beyond `spare_bytes`, it gives free pages back to
  // the system.
  void BeginSweep();
  [[gnu::always_inline]] void KeepSlot(Address begin, std::size_t size) {
    const std::size_t unit = (begin - spans_.base()) / kAlignment;
    Chunk& chunk = ChunkOf(unit);
    const Range units{unit % kUnits, unit % kUnits + SlotFor(size) / kAlignment};
    chunk.taken.Set(units);
    chunk.live_pages |= static_cast<Pages>((2U << (units.end - 1) / kUnitsInPage) -
                                           (1U << units.begin / kUnitsInPage));
  }
  [[gnu::always_inline]] void KeepAddress(Address address) {
    const std::size_t unit = (address - spans_.base()) / kAlignment;
    Chunk& chunk = ChunkOf(unit);
    chunk.taken.Set(unit % kUnits);
    chunk.pointed_pages |= static_cast<Pages>(1U << unit % kUnits / kUnitsInPage);
  }
  void EndSweep(std::size_t spare_bytes);

 private:
  static constexpr std::size_t kChunkSize = 32 << 10;
  static constexpr ChunkId kChunksInSpan = Spans::kSize / kChunkSize;
  static constexpr std::size_t kUnits = kChunkSize / kAlignment;
  // Chunks are listed by their typical gap: one list for each size up to 512 bytes, then one for
  // each range of sizes, and a last list for empty chunks.
  static constexpr std::size_t kExactLists = 32;
  static constexpr std::size_t kLists = kExactLists + kLargestSlot / kAlignment / kExactLists + 1;

  // One bit for each 4 KiB of a chunk.
  using Pages = std::uint8_t;
  static constexpr std::size_t kUnitsInPage = kUnits / 8;

  struct Chunk {
    UnitMap<kUnits> taken;  // A sweep may set bits while a cursor reads them.
    ChunkId next;
    bool has_cursor;
    bool is_written;
    Pages live_pages;
    Pages pointed_pages;
    Pages dropped_pages;

    [[nodiscard]] bool is_marked() const { return (live_pages | pointed_pages) != 0; }
    [[nodiscard]] std::size_t TypicalGap() const;
  };

  // A size whose slot has room for an aligned slot of `size`.
  static constexpr std::size_t Padded(std::size_t size, std::size_t alignment) {
    return alignment <= kAlignment ? size : UsableSize(size) + alignment - kAlignment;
  }
  [[gnu::always_inline]] static Cursor& CursorFor(Cursors& cursors, std::size_t size) {
    return cursors[std::size_t{63} - __builtin_clzl((size + sizeof(Address) - 1) | 32) - 5];
  }
  static Spans::Id SpanOf(ChunkId id) { return (id - 1) / kChunksInSpan + 1; }
  static std::size_t ListFor(std::size_t gap);
  Chunk& ChunkOf(std::size_t unit) { return chunks_[static_cast<ChunkId>(unit / kUnits + 1)]; }
  [[nodiscard]] Address BeginOf(ChunkId id) const { return extent().begin + (id - 1) * kChunkSize; }
  bool FindGap(Cursor& cursor, std::size_t slot);
  bool MakeReady(Cursor& cursor, std::size_t slot);
  bool ChangeChunk(Cursor& cursor, std::size_t slot);
  Address TakeSlot(Cursors& cursors, std::size_t size, std::size_t alignment);
  ChunkId TakeChunk(std::size_t slot);
  void DropPagesOf(ChunkId id, Pages pages);
  void ReleaseFreePages(std::size_t spare_bytes);
  bool OpenSpan(std::size_t slot);
  void ListChunksOf(Spans::Id span, bool only_empty);
  [[nodiscard]] ChunkId MarkedChunksOf(Spans::Id span) const;

  Spans spans_;
  Cursors common_cursors_{};
  std::size_t threads_with_cursors_ = 0;
  // Chunks that await a cursor, by the units in their typical gap.
  std::array<ChunkId, kLists> lists_{};
  IdTable<Chunk, Spans::kIdBits + 6> chunks_;
};

inline SmallHeap small_heap;

}  // namespace leakgate::runtime
