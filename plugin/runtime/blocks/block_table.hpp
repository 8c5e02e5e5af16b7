#pragma once

// Every live block, in a sparse array with one word for each 32-byte granule of address space. No
// two blocks start in one granule, so adding or removing one is a plain store: no hash, no lock.
//
// The word of a block's first granule is its "head", and holds its record. A "long" block, whose
// size does not fit in the head, keeps the size in the second word.
//
// An interior pointer must lead to its block in constant time. So a long block also writes its
// address into the word of every 512th byte of its first 4 KiB region, into `covers` for the later
// regions, and into `entrants` for each later leaf that it extends into.
// Removal clears only the head, so these back pointers are hints that must be checked.
//
// Until a freed block's address is reused, a tombstone replaces its head.

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/blocks/block.hpp"
#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"

namespace leakgate::runtime {

class BlockTable {
 public:
  static constexpr unsigned kGranuleBits = 5;
  static constexpr std::size_t kGranule = 1U << kGranuleBits;
  static constexpr unsigned kRegionBits = 12;
  static constexpr std::size_t kRegion = 1U << kRegionBits;
  static constexpr Address kLowestBlock = 1 << 16;

  static constexpr unsigned kLeafBits = 26;
  static constexpr std::size_t kShortestLongBlock = 255;

  // The records of 64 MiB of address space. Starts as zeroed memory.
  struct Leaf {
    using Word = std::atomic<std::uint64_t>;

    static std::size_t Index(Address address, unsigned unit_bits) {
      return (address & ((Address{1} << kLeafBits) - 1)) >> unit_bits;
    }
    Word& WordAt(Address address) { return words[Index(address, kGranuleBits)]; }
    [[nodiscard]] const Word& WordAt(Address address) const {
      return words[Index(address, kGranuleBits)];
    }
    std::atomic<Epoch>& RegionEpoch(Address address) { return epochs[Index(address, kRegionBits)]; }
    std::uint64_t& MarksAt(Address address) { return marks[Index(address, kGranuleBits + 6)]; }

    std::array<Word, 1U << (kLeafBits - kGranuleBits)> words;
    // For each 4 KiB region, the last epoch that put a block there; 0 for none.
    std::array<std::atomic<Epoch>, 1U << (kLeafBits - kRegionBits)> epochs;
    // For each region, the granule (from 1) of the long block that last reached into it.
    std::array<std::uint32_t, 1U << (kLeafBits - kRegionBits)> covers;
    std::array<std::uint64_t, 1U << (kLeafBits - kGranuleBits - 6)> marks;
    // One bit for each MiB that may hold a block, so that iteration can skip the others.
    std::atomic<std::uint64_t> used_stretches;
  };

  // Installs a leaf that the caller has mapped at an address that it can compute. False if
  // `address` already has a leaf.
  bool AddLeaf(Address address, Leaf& leaf) { return MakeLeaf(address, &leaf) == &leaf; }

  [[gnu::always_inline]] void Insert(const Block& block) {
    Leaf* leaf = LeafOf(block.begin);
    if (Unlikely(leaf == nullptr)) leaf = MakeLeaf(block.begin);
    if (Unlikely(leaf == nullptr)) return;
    Touch(*leaf, block.begin);
    if (Unlikely(block.size >= kShortestLongBlock)) InsertLongParts(*leaf, block.begin, block.size);
    leaf->WordAt(block.begin).store(Pack(block), std::memory_order_release);
  }

  // Notes that this epoch puts a block in the region at `address`.
  [[gnu::always_inline]] static void Touch(Leaf& leaf, Address address) {
    if (Unlikely(leaf.RegionEpoch(address).load(std::memory_order_relaxed) !=
                 current_epoch.load(std::memory_order_relaxed))) {
      TouchRegion(leaf, AlignDown(address, kRegion));
    }
  }

  // Insert's fast path. The size must be below kShortestLongBlock, and Touch must have been called.
  [[gnu::always_inline]] static void InsertShort(Leaf& leaf, const Block& block) {
    leaf.WordAt(block.begin).store(Pack(block), std::memory_order_release);
  }

  [[gnu::always_inline]] void Erase(Address begin) {
    Leaf* leaf = LeafOf(begin);
    if (Likely(leaf != nullptr)) leaf->WordAt(begin).store(0, std::memory_order_relaxed);
  }

  // Leaves a tombstone, and gives the block's size. False if no block starts at `begin`, or one
  // with altered pages.
  bool MarkAsFreed(Address begin, std::size_t& size) {
    Leaf* leaf = LeafOf(begin);
    return leaf != nullptr && MarkAsFreed(*leaf, begin, size);
  }

  [[gnu::always_inline]] bool MarkAsFreed(Leaf& leaf, Address begin, std::size_t& size) {
    const std::uint64_t head = leaf.WordAt(begin).load(std::memory_order_relaxed);
    if (Unlikely((head & (1 | 1U << kAlteredShift)) != 1 || BeginOf<kLive>(begin, head) != begin))
      return false;
    size = SizeOf(begin, head);
    leaf.WordAt(begin).store(kTombstoneTag | (begin & 24) | (head & kSizeElsewhere << kSizeShift),
                             std::memory_order_relaxed);
    return true;
  }

  // The stack of the block that starts at `begin`. Any number if no block does.
  [[gnu::always_inline]] static StackId StackAt(const Leaf& leaf, Address begin) {
    return leaf.WordAt(begin).load(std::memory_order_relaxed) >> kStackShift &
           ((1U << kStackIdBits) - 1);
  }

  // The start of the freed block that contains `address`, or 0.
  [[nodiscard]] Address FindFreedAround(Address address) const;

  // The block that starts at `begin`.
  [[gnu::always_inline]] bool Find(Address begin, Block& block) const {
    const std::uint64_t word = Read(begin);
    if (!IsHead(word)) return false;
    block = Unpack(begin, word);
    return block.begin == begin;
  }

  // The current record of `was`, or nothing if it has been freed. The context and stack are
  // compared because another block may have taken the address.
  [[nodiscard]] std::optional<Block> FindAgain(const Block& was) const {
    Block now;
    const bool is_same =
        Find(was.begin, now) && now.context == was.context && now.stack == was.stack;
    return is_same ? std::optional(now) : std::nullopt;
  }

  // Finds the block that contains `address` or, failing that, ends exactly there. Every block
  // counts as at least one word long, to allow for tags in a pointer's low bits.
  [[gnu::always_inline]] bool FindAround(Address address, Block& block) const {
    const Leaf* leaf = LeafOf(address);
    if (leaf == nullptr)
      return Unlikely(MayBeReached(address)) && FindStartingEarlier(address, block);
    const std::uint64_t word = leaf->WordAt(address).load(std::memory_order_acquire);
    if (IsHead(word)) {
      block = Unpack(address, word);
      if (block.begin <= address) return Reaches(block.begin, block.size, address);
    }
    return FindStartingEarlier(address, block);
  }

  // Changes the state and the flags, unless the block has gone meanwhile.
  void Update(const Block& was, const Block& now);

  // Removes every record, and releases the pages that they took.
  void Clear();

  // Visits the blocks that start in `region`, skipping cheaply those whose context is older than
  // `first_context`.
  template <typename Visit>
  void ForEachInRegion(Address region, ContextId first_context, Visit visit) const {
    constexpr std::size_t kWordsAtOnce = 64;
    const Leaf* leaf = LeafOf(region);
    if (leaf == nullptr || !IsInUse(*leaf, region)) return;
    const std::uint64_t least = std::uint64_t{first_context} << kContextShift | 1;
    const Word* words = &leaf->WordAt(region);
    for (std::size_t at = 0; at < 1U << (kRegionBits - kGranuleBits); at += kWordsAtOnce) {
      const std::uint64_t all = BitsOfAll<kWordsAtOnce>(words + at);
      // `all` is the OR of the words, so no word is greater, and it has the head bit if any word
      // does.
      if (all < least || !IsHead(all)) continue;
      for (std::uint64_t heads = HeadsAmong64(words + at); heads != 0; heads &= heads - 1) {
        const std::size_t index = at + __builtin_ctzl(heads);
        const std::uint64_t word = words[index].load(std::memory_order_acquire);
        if (word >= least && IsHead(word)) visit(Unpack(region + index * kGranule, word));
      }
    }
  }

  // Visits blocks in order of address. `regions` must be aligned to kRegion.
  template <typename Visit>
  void ForEach(Visit visit, Range regions = {0, kNoRegion}) const {
    for (Address region = NextUsedRegion(regions); region < regions.end;
         region = NextUsedRegion({region + kRegion, regions.end})) {
      ForEachInRegion(region, kNoContext, visit);
    }
  }

  // The first of these regions in which a block starts, or their end.
  [[nodiscard]] Address FirstRegionWithBlock(Range regions) const;

  // Sets whether iteration visits the whole MiBs of `range`.
  void SetInUse(Range range, bool is_in_use);

  // The words of `range`, which must lie within one leaf. Empty if there is no such leaf.
  [[nodiscard]] Range RecordsOf(Range range) const;
  // These release or reuse the table's pages for a range in which no block starts.
  void DropRecords(Range range) const;
  bool MoveRecords(Range from, Address to);

  // One mark bit for each block or tombstone. Use them only while holding LockName::kScan.
  [[nodiscard]] bool IsMarked(Address begin) const {
    return (LeafOf(begin)->MarksAt(begin) & MarkBit(begin)) != 0;
  }
  void ToggleMark(Address begin) { LeafOf(begin)->MarksAt(begin) ^= MarkBit(begin); }

 private:
  using Word = Leaf::Word;

  static constexpr unsigned kStretchBits = kLeafBits - 6;
  static constexpr unsigned kBranchBits = 10;
  static constexpr unsigned kTrunkBits = kAddressBits - kLeafBits - kBranchBits;
  static constexpr Address kNoRegion = ~Address{0};

  // The four kinds of word, with their fields from the lowest bit up:
  // - Head: 1, offset in the granule (in words), state, two flags, size, stack, context.
  // - Tombstone: binary 100, offset in the granule, two zero bits, size.
  // - Size of a long block: binary 10, size.
  // - Back pointer: the block's address, whose low three bits are zero.
  static constexpr unsigned kStateShift = 3;
  static constexpr unsigned kSlackShift = 5;
  static constexpr unsigned kAlteredShift = 6;
  static constexpr unsigned kSizeShift = 7;
  static constexpr unsigned kStackShift = 15;
  static constexpr unsigned kContextShift = kStackShift + kStackIdBits;
  static_assert(kContextShift + kContextIdBits == 64);
  static constexpr std::size_t kSizeElsewhere = kShortestLongBlock;
  static constexpr std::uint64_t kSizeWordTag = 2;
  static constexpr std::uint64_t kTombstoneTag = 4;
  enum Tag : std::uint8_t { kLive, kFreed };

  struct Branch {
    std::array<std::atomic<Leaf*>, 1U << kBranchBits> leaves;
    // The long block that last reached into each leaf from an earlier one.
    std::array<std::atomic<Address>, 1U << kBranchBits> entrants;
  };

  static std::size_t TrunkIndex(Address address) {
    return address >> (kLeafBits + kBranchBits) & ((1U << kTrunkBits) - 1);
  }
  static std::size_t BranchIndex(Address address) {
    return address >> kLeafBits & ((1U << kBranchBits) - 1);
  }
  static std::uint64_t MarkBit(Address address) {
    return std::uint64_t{1} << (address >> kGranuleBits & 63);
  }
  static std::uint64_t StretchBit(Address address) {
    return std::uint64_t{1} << Leaf::Index(address, kStretchBits);
  }
  static bool IsInUse(const Leaf& leaf, Address address) {
    return (leaf.used_stretches.load(std::memory_order_relaxed) & StretchBit(address)) != 0;
  }
  static bool IsHead(std::uint64_t word) { return (word & 1) != 0; }
  using Pair = std::uint64_t __attribute__((vector_size(16)));
  // One bit for each word. A branch for each could not be predicted.
  static std::uint64_t HeadsAmong64(const Word* words) {
    Pair heads{};
#pragma GCC unroll 32
    for (std::size_t index = 0; index < 64; index += 2)
      heads |= (Load<Pair>(AddressOf(words + index)) & 1) << index;
    return heads[0] | heads[1] << 1;
  }
  // The bitwise OR of kCount words. Not atomic as a whole, but no word is torn.
  template <std::size_t kCount>
  static std::uint64_t BitsOfAll(const Word* words) {
    Pair pairs{};
#pragma GCC unroll 64
    for (std::size_t index = 0; index < kCount; index += 2)
      pairs |= Load<Pair>(AddressOf(words + index));
    return pairs[0] | pairs[1];
  }
  template <Tag kTag>
  static bool Has(std::uint64_t word) {
    return kTag == kLive ? IsHead(word) : (word & 7) == kTombstoneTag;
  }
  template <Tag kTag>
  static Address BeginOf(Address granule, std::uint64_t word) {
    return AlignDown(granule, kGranule) + (kTag == kLive ? (word & 6) << 2 : word & 24);
  }
  [[nodiscard, gnu::always_inline]] std::size_t SizeOf(Address granule, std::uint64_t word) const {
    const std::size_t size = word >> kSizeShift & kSizeElsewhere;
    return size == kSizeElsewhere ? Read(granule + kGranule) >> 2 : size;
  }
  static bool Reaches(Address begin, std::size_t size, Address address) {
    return address - begin <= std::max(size, sizeof(Address));
  }

  [[nodiscard, gnu::always_inline]] Leaf* LeafOf(Address address) const {
    const Branch* branch = trunk_[TrunkIndex(address)].load(std::memory_order_acquire);
    if (branch == nullptr) return nullptr;
    return branch->leaves[BranchIndex(address)].load(std::memory_order_acquire);
  }

  [[nodiscard, gnu::always_inline]] Address EntrantOf(Address address) const {
    const Branch* branch = trunk_[TrunkIndex(address)].load(std::memory_order_acquire);
    return branch == nullptr
               ? 0
               : branch->entrants[BranchIndex(address)].load(std::memory_order_relaxed);
  }

  // Whether a block from an earlier leaf can cover `address`, which has no leaf. A long block is
  // listed as an entrant. A short one is not, but extends less than kSizeElsewhere bytes.
  [[nodiscard, gnu::always_inline]] bool MayBeReached(Address address) const {
    return Leaf::Index(address, 0) < kSizeElsewhere || EntrantOf(address) != 0;
  }

  [[nodiscard]] std::uint64_t Read(Address address) const {
    const Leaf* leaf = LeafOf(address);
    return leaf == nullptr ? 0 : leaf->WordAt(address).load(std::memory_order_acquire);
  }

  static std::uint64_t Pack(const Block& block) {
    return 1 | (block.begin >> 2 & 6) | static_cast<unsigned>(block.state) << kStateShift |
           static_cast<unsigned>(block.uses_slack) << kSlackShift |
           static_cast<unsigned>(block.has_altered_pages) << kAlteredShift |
           std::min(block.size, kSizeElsewhere) << kSizeShift |
           std::uint64_t{block.stack} << kStackShift |
           std::uint64_t{block.context} << kContextShift;
  }

  [[nodiscard, gnu::always_inline]] Block Unpack(Address granule, std::uint64_t head) const {
    Block block;
    block.begin = BeginOf<kLive>(granule, head);
    block.size = SizeOf(granule, head);
    block.stack = head >> kStackShift & ((1U << kStackIdBits) - 1);
    block.context = static_cast<ContextId>(head >> kContextShift);
    block.state = static_cast<BlockState>(head >> kStateShift & 3);
    block.uses_slack = (head >> kSlackShift & 1) != 0;
    block.has_altered_pages = (head >> kAlteredShift & 1) != 0;
    return block;
  }

  Branch* MakeBranch(Address address);
  Leaf* MakeLeaf(Address address, Leaf* mapped = nullptr);
  static void TouchRegion(Leaf& leaf, Address region);
  void InsertLongParts(Leaf& leaf, Address begin, std::size_t size);
  // Finds a block that starts in an earlier granule and covers `address`. Returns that granule and
  // sets `word` to its word, or returns 0.
  template <Tag kTag>
  Address EarlierStart(Address address, std::uint64_t& word) const;
  bool FindStartingEarlier(Address address, Block& block) const;
  [[nodiscard]] Address NextUsedRegion(Range regions) const;

  std::array<std::atomic<Branch*>, 1U << kTrunkBits> trunk_{};
};

inline BlockTable block_table;

inline void SetState(const Block& block, BlockState state) {
  Block changed = block;
  changed.state = state;
  block_table.Update(block, changed);
}

}  // namespace leakgate::runtime
