#pragma once

// leakgate's own heap for small blocks, in place of glibc's. A thread bumps a cursor through a gap,
// and `free` only erases the block's record. The address comes back when a sweep has shown that no
// word points to it, so an old pointer never leads to a new block.
//
// The heap's spans are cut into chunks. There are no size classes and no free lists: a sweep notes
// for each chunk what is live or pointed to, and the rest is gaps.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/base/id_table.hpp"
#include "runtime/blocks/spans.hpp"
#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"

namespace leakgate::runtime {

class SmallHeap {
 public:
  static constexpr std::size_t kAlignment = 16;
  static constexpr std::size_t kLargestSlot = 8 << 10;
  static constexpr std::size_t kLargestBlock = kLargestSlot - sizeof(Address);
  using ChunkId = std::uint32_t;  // From 1.

  // What is left of a gap. Starts as zeroed memory.
  struct Cursor {
    Address next;
    Address ready;  // Up to here it is zeroed, and this epoch has touched its region of the table.
    Address zeroed;
    Address end;
    ChunkId chunk;
  };
  // A thread has one for each power of two, so that its small blocks do not split its large gaps.
  using Cursors = std::array<Cursor, 8>;

  // As large as glibc's chunk would be. Its last word stays unused, so that the end pointer of a
  // block does not point into the next.
  static constexpr std::size_t SlotFor(std::size_t size) {
    return std::max(AlignUp(size + sizeof(Address), kAlignment), 2 * kAlignment);
  }
  static constexpr std::size_t UsableSize(std::size_t size) {
    return SlotFor(size) - sizeof(Address);
  }

  Spans& spans() { return spans_; }
  [[nodiscard, gnu::always_inline]] bool Contains(Address address) const {
    return spans_.Contains(address);
  }
  [[nodiscard]] Range extent() const { return spans_.extent(); }

  // 0 if there is none.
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

  // Make a slot ready for `size`: in the cursor's own chunk, or else in another. The second fails
  // when the heap cannot grow.
  bool MakeReady(Cursors& cursors, std::size_t size);
  bool MakeReadyInOtherChunk(Cursors& cursors, std::size_t size);

  // A sweep, under LockName::kHeap: begin, keep all that is live or pointed to, and end. Empty
  // spans beyond `spare_bytes` give their pages back to the system.
  void BeginSweep();
  void KeepSlot(Address begin, std::size_t size);
  [[gnu::always_inline]] void KeepAddress(Address address) {
    const std::size_t unit = (address - extent().begin) / kAlignment;
    ChunkOf(unit).Take(unit % kUnits / 64, std::uint64_t{1} << unit % 64);
  }
  void EndSweep(std::size_t spare_bytes);

 private:
  static constexpr std::size_t kChunkSize = 32 << 10;
  static constexpr ChunkId kChunksInSpan = Spans::kSize / kChunkSize;
  static constexpr std::size_t kUnits = kChunkSize / kAlignment;
  // Gaps of up to 512 bytes have a list for each size, and larger ones share. Empty chunks are
  // last.
  static constexpr std::size_t kExactLists = 32;
  static constexpr std::size_t kLists = kExactLists + kLargestSlot / kAlignment / kExactLists + 1;

  struct Chunk {
    // One bit for each unit that is no gap. A sweep may add some while a cursor reads them.
    std::array<std::atomic<std::uint64_t>, kUnits / 64> taken;
    ChunkId next;
    bool has_cursor;
    bool is_written;
    bool is_marked;  // Some bit is set.

    void Take(std::size_t word, std::uint64_t bits) {
      taken[word].store(taken[word].load(std::memory_order_relaxed) | bits,
                        std::memory_order_relaxed);
      is_marked = true;
    }
    // The first gap from `unit` on, in units. Empty if there is none.
    [[nodiscard]] Range GapFrom(std::size_t unit) const;
    [[nodiscard]] std::size_t FirstUnit(std::size_t from, bool is_taken) const;
    [[nodiscard]] std::size_t TypicalGap() const;
  };

  [[gnu::always_inline]] static Cursor& CursorFor(Cursors& cursors, std::size_t size) {
    return cursors[std::size_t{63} - __builtin_clzl((size + sizeof(Address) - 1) | 32) - 5];
  }
  static Spans::Id SpanOf(ChunkId id) { return (id - 1) / kChunksInSpan + 1; }
  static std::size_t ListFor(std::size_t gap);
  Chunk& ChunkOf(std::size_t unit) { return chunks_[static_cast<ChunkId>(unit / kUnits + 1)]; }
  [[nodiscard]] Address BeginOf(ChunkId id) const { return extent().begin + (id - 1) * kChunkSize; }
  bool FindGap(Cursor& cursor, std::size_t slot);
  ChunkId TakeChunk(std::size_t slot);
  bool OpenSpan();
  void ListChunksOf(Spans::Id span);
  [[nodiscard]] bool IsMarked(Spans::Id span) const;

  Spans spans_;
  // Chunks that await a cursor, by the units in their typical gap.
  std::array<ChunkId, kLists> lists_{};
  IdTable<Chunk, Spans::kIdBits + 6> chunks_;
};

inline SmallHeap small_heap;

}  // namespace leakgate::runtime
