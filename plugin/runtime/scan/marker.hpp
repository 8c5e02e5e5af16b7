#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/usable_size.hpp"
#include "runtime/process/memory_reader.hpp"
#include "runtime/scan/dead_ranges.hpp"
#include "runtime/scan/likely_paths.hpp"
#include "runtime/scan/root.hpp"
#include "runtime/scan/spare_storage.hpp"

namespace leakgate::runtime {

// How a block was first reached. The search is breadth first, so these chains are short.
struct HolderLink {
  Block block;
  Address pointer_address;
  std::uint32_t holder;  // An index into the roots, or into the reached blocks.
  bool from_root;
};

// The part of a block that the program may have written.
inline Range ContentsOf(const Block& block) {
  return {block.begin, block.begin + (Unlikely(block.uses_slack) ? UsableSize(block) : block.size)};
}

// Marks the blocks that can be reached from roots. Its destructor clears the marks.
class Marker {
 public:
  // A root, or a marked block by the order of its marking.
  struct Holder {
    static constexpr std::uint32_t kIndexMask = ~0U >> 1;

    std::uint32_t index : 31;
    std::uint32_t is_root : 1;

    static Holder OfRoot(std::size_t index) {
      return {static_cast<std::uint32_t>(index) & kIndexMask, 1};
    }
    static Holder OfBlock(std::size_t index) {
      return {static_cast<std::uint32_t>(index) & kIndexMask, 0};
    }
  };

  // Without `spare`, no storage is spare. `roots` may grow meanwhile.
  Marker(BlockTable& table, MemoryReader& reader, const MappedVector<Root>& roots,
         const DeadRanges& dead, SpareStorage* spare)
      : table_(table), reader_(reader), roots_(roots), dead_(dead), spare_(spare) {}
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;
  ~Marker();

  // From now on, strays at most one step from `paths`.
  void KeepTo(const LikelyPaths& paths) { paths_ = &paths; }

  // A word that only looks like a pointer falls anywhere in a large block, and should not be named
  // as its holder. So between these two calls, a pointer far into a block marks nothing.
  void PostponeFarPointers() { postpones_far_pointers_ = true; }
  void AdmitFarPointers();

  // The one predicate: whether the word at `address` in `holder` keeps `target` alive. It points
  // into that block or just past its end, with any tag in its top bits.
  bool Counts(Holder holder, Address address, const Block& target);

  // These mark blocks, and FloodFill then follows their pointers.
  void MarkFromRoot(std::size_t root) { ReadOrPostpone(Holder::OfRoot(root)); }
  void MarkAsHeldBy(const Block& block, std::size_t root);
  void MarkAsEmpty(Block block);

  // Follows pointers until none is left or, if `wanted` has any, until all of them are marked.
  // True in the second case.
  bool FloodFill(const MappedVector<Block>& wanted);

  // Calls visit(address, value, block) for each word of `range` that points to a block.
  template <typename Visit>
  [[gnu::always_inline]] void ForEachPointer(Range range, Range targets, Visit visit) {
    reader_.ForEachWord(
        range, [&](Address address, Address word) __attribute__((always_inline)) {
          const Address value = word & kAddressMask;
          if (Block block; targets.Contains(value) && table_.FindAround(value, block)) {
            visit(address, value, block);
          }
        });
  }
  static constexpr Range kAnyBlock{BlockTable::kLowestBlock, kAddressMask};

  [[nodiscard]] std::size_t marked_blocks() const { return marks_.size(); }
  [[nodiscard]] Address BeginOf(Holder holder) const {
    return holder.is_root != 0 ? roots_[holder.index].extent.begin : marks_[holder.index].begin;
  }
  [[nodiscard]] Range ExtentOf(Holder holder) const;
  [[nodiscard]] Holder HolderOf(std::size_t block) const { return marks_[block].holder; }
  [[nodiscard]] HolderLink LinkTo(std::size_t block) const;

 private:
  static constexpr std::size_t kLarge = 0xFFFF;

  // Packed, since a large heap needs millions.
  struct Mark {
    Address begin : kAddressBits;
    std::size_t size : 16;  // Of the contents, or kLarge.
    Holder holder;
    std::uint32_t word;  // The pointer's place in the holder.
  };
  struct LargeHolder {
    std::size_t size;
    Holder holder;

    bool operator<(const LargeHolder& other) const { return size > other.size; }
  };

  static Mark MakeMark(const Block& block, Holder holder, std::size_t offset);
  void Add(const Mark& mark);
  [[nodiscard]] Step StepTo(Holder holder) const;
  bool IsSpare(Holder holder, Address address, const Block& target);
  void ReadOrPostpone(Holder holder);
  void ReadLargeHolder();
  void Read(Holder holder, Range extent);

  BlockTable& table_;
  MemoryReader& reader_;
  const MappedVector<Root>& roots_;
  const DeadRanges& dead_;
  SpareStorage* spare_;
  std::size_t examined_ = SIZE_MAX;  // The block that `spare_` answers for.
  const LikelyPaths* paths_ = nullptr;
  bool postpones_far_pointers_ = false;
  MappedVector<Mark> far_pointers_;
  // Also the flood fill's queue: the items from `frontier_` on are still to be read.
  MappedVector<Mark> marks_;
  std::size_t frontier_ = 0;
  std::size_t wanted_marked_ = 0;
  // A large holder is often plain data, and the wanted blocks are found without it. So it waits in
  // this heap until the small ones have cost about as much as it will.
  MappedVector<LargeHolder> large_holders_;
  std::size_t allowance_ = 1 << 20;
};

}  // namespace leakgate::runtime
