#pragma once

// Every live block, in a sparse array with one word for each 32-byte granule of address space. No
// two blocks start in one granule, so adding or removing one is a plain store: no hash, no lock.
//
// A block's first granule holds its head. A size too large for the head goes in the second. So that
// an interior pointer leads to its block in constant time, a long block also leaves its address in
// granules at round addresses: at most 15 for each power of 16. Removal clears the head alone, so
// whatever leads to a head is only a hint.

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/base/address.hpp"
#include "runtime/base/branch.hpp"
#include "runtime/heap/block.hpp"

namespace leakgate::runtime {

class BlockTable {
 public:
  static constexpr unsigned kGranuleBits = 5;
  static constexpr std::size_t kGranule = 1U << kGranuleBits;
  static constexpr unsigned kRegionBits = 12;

  [[gnu::always_inline]] void Insert(const Block& block) {
    Leaf* leaf = LeafOf(block.begin);
    if (Unlikely(leaf == nullptr)) leaf = MakeLeaf(block.begin);
    if (Unlikely(leaf == nullptr)) return;
    if (Unlikely(block.size >= kSizeElsewhere)) InsertLongParts(block.begin, block.size);
    if (Unlikely(leaf->RegionEpoch(block.begin).load(std::memory_order_relaxed) !=
                 current_epoch.load(std::memory_order_relaxed))) {
      TouchRegion(*leaf, AlignDown(block.begin, 1U << kRegionBits));
    }
    leaf->WordAt(block.begin).store(Pack(block), std::memory_order_release);
  }

  [[gnu::always_inline]] void Erase(Address begin) {
    Leaf* leaf = LeafOf(begin);
    if (Likely(leaf != nullptr)) leaf->WordAt(begin).store(0, std::memory_order_relaxed);
  }

  // The block that starts at `begin`.
  [[gnu::always_inline]] bool Find(Address begin, Block& block) const {
    const std::uint64_t word = Read(begin);
    if (!IsHead(word)) return false;
    block = Unpack(begin, word);
    return block.begin == begin;
  }

  // The block as it is now, unless it has been freed. Another can have taken its address.
  [[nodiscard]] std::optional<Block> FindAgain(const Block& was) const {
    Block now;
    const bool is_same =
        Find(was.begin, now) && now.context == was.context && now.stack == was.stack;
    return is_same ? std::optional(now) : std::nullopt;
  }

  // The block that holds `address` or, failing that, ends just there. Every block counts as a word
  // long at least, to cover tags in a pointer's low bits.
  [[gnu::always_inline]] bool FindAround(Address address, Block& block) const {
    const Leaf* leaf = LeafOf(address);
    if (leaf == nullptr) {
      // A short block can reach into a leaf that no block starts in.
      return Unlikely(Leaf::Index(address, 0) < kSizeElsewhere) &&
             FindStartingEarlier(address, block);
    }
    const std::uint64_t word = leaf->WordAt(address).load(std::memory_order_acquire);
    if (IsHead(word)) {
      block = Unpack(address, word);
      if (block.begin <= address) return Reaches(block, address);
    }
    return FindStartingEarlier(address, block);
  }

  // Changes the state and the slack flag, unless the block has gone meanwhile.
  void Update(const Block& was, const Block& now);

  // Passes over the blocks whose context is older than `first_context`, at very little cost.
  template <typename Visit>
  void ForEachInRegion(Address region, ContextId first_context, Visit visit) const {
    constexpr std::size_t kWordsAtOnce = 16;
    const Leaf* leaf = LeafOf(region);
    if (leaf == nullptr) return;
    const std::uint64_t least = std::uint64_t{first_context} << kContextShift | 1;
    const Word* words = &leaf->WordAt(region);
    for (std::size_t at = 0; at < 1U << (kRegionBits - kGranuleBits); at += kWordsAtOnce) {
      std::uint64_t all = 0;
#pragma GCC unroll 16
      for (std::size_t index = 0; index < kWordsAtOnce; ++index) {
        all |= words[at + index].load(std::memory_order_relaxed);
      }
      // No word is greater than that.
      if (all < least) continue;
      for (std::size_t index = at; index < at + kWordsAtOnce; ++index) {
        const std::uint64_t word = words[index].load(std::memory_order_acquire);
        if (word >= least && IsHead(word)) visit(Unpack(region + index * kGranule, word));
      }
    }
  }

  // In order of address.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (Address region = NextUsedRegion(0); region != kNoRegion;
         region = NextUsedRegion(region + (1U << kRegionBits))) {
      ForEachInRegion(region, kNoContext, visit);
    }
  }

  // One mark bit for each block in the table, for the scanning thread alone.
  [[nodiscard]] bool IsMarked(Address begin) const {
    return (LeafOf(begin)->MarksAt(begin) & MarkBit(begin)) != 0;
  }
  void ToggleMark(Address begin) { LeafOf(begin)->MarksAt(begin) ^= MarkBit(begin); }

 private:
  using Word = std::atomic<std::uint64_t>;

  static constexpr unsigned kLeafBits = 26;
  static constexpr unsigned kSpanBits = kLeafBits - 6;
  static constexpr unsigned kBranchBits = 10;
  static constexpr unsigned kTrunkBits = kAddressBits - kLeafBits - kBranchBits;
  static constexpr Address kNoRegion = ~Address{0};

  // A head, from its lowest bit: 1, the start within the granule in words, state, slack flag, size,
  // stack and context. A size word ends in binary 10, and a block's address in 00.
  static constexpr unsigned kStateShift = 3;
  static constexpr unsigned kSlackShift = 5;
  static constexpr unsigned kSizeShift = 6;
  static constexpr unsigned kStackShift = 14;
  static constexpr unsigned kContextShift = kStackShift + kStackIdBits;
  static_assert(kContextShift + kContextIdBits == 64);
  static constexpr std::size_t kSizeElsewhere = 255;
  static constexpr std::uint64_t kSizeWordTag = 2;

  struct Leaf {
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
    // The last epoch that put a block in each region; 0 for none.
    std::array<std::atomic<Epoch>, 1U << (kLeafBits - kRegionBits)> epochs;
    std::array<std::uint64_t, 1U << (kLeafBits - kGranuleBits - 6)> marks;
    // One bit for each span that has ever held a block, so that a walk passes over the others.
    std::atomic<std::uint64_t> used_spans;
  };
  using Branch = std::array<std::atomic<Leaf*>, 1U << kBranchBits>;

  static std::size_t TrunkIndex(Address address) {
    return address >> (kLeafBits + kBranchBits) & ((1U << kTrunkBits) - 1);
  }
  static std::size_t BranchIndex(Address address) {
    return address >> kLeafBits & ((1U << kBranchBits) - 1);
  }
  static std::uint64_t MarkBit(Address address) {
    return std::uint64_t{1} << (address >> kGranuleBits & 63);
  }
  static std::uint64_t SpanBit(Address address) {
    return std::uint64_t{1} << Leaf::Index(address, kSpanBits);
  }
  static bool IsHead(std::uint64_t word) { return (word & 1) != 0; }
  static bool Reaches(const Block& block, Address address) {
    return address - block.begin <= std::max(block.size, sizeof(Address));
  }

  [[nodiscard, gnu::always_inline]] Leaf* LeafOf(Address address) const {
    const Branch* branch = trunk_[TrunkIndex(address)].load(std::memory_order_acquire);
    if (branch == nullptr) return nullptr;
    return (*branch)[BranchIndex(address)].load(std::memory_order_acquire);
  }

  [[nodiscard]] std::uint64_t Read(Address address) const {
    const Leaf* leaf = LeafOf(address);
    return leaf == nullptr ? 0 : leaf->WordAt(address).load(std::memory_order_acquire);
  }

  static std::uint64_t Pack(const Block& block) {
    return 1 | (block.begin >> 2 & 6) | static_cast<unsigned>(block.state) << kStateShift |
           static_cast<unsigned>(block.uses_slack) << kSlackShift |
           std::min(block.size, kSizeElsewhere) << kSizeShift |
           std::uint64_t{block.stack} << kStackShift |
           std::uint64_t{block.context} << kContextShift;
  }

  [[nodiscard, gnu::always_inline]] Block Unpack(Address granule, std::uint64_t head) const {
    Block block;
    block.begin = AlignDown(granule, kGranule) + ((head & 6) << 2);
    block.size = head >> kSizeShift & kSizeElsewhere;
    if (block.size == kSizeElsewhere) block.size = Read(granule + kGranule) >> 2;
    block.stack = head >> kStackShift & ((1U << kStackIdBits) - 1);
    stack_depot.Keep(block.stack);
    block.context = static_cast<ContextId>(head >> kContextShift);
    block.state = static_cast<BlockState>(head >> kStateShift & 3);
    block.uses_slack = (head >> kSlackShift & 1) != 0;
    return block;
  }

  Leaf* MakeLeaf(Address address);
  static void TouchRegion(Leaf& leaf, Address region);
  void Write(Address address, std::uint64_t word);
  void InsertLongParts(Address begin, std::size_t size);
  bool FindStartingEarlier(Address address, Block& block) const;
  [[nodiscard]] Address NextUsedRegion(Address from) const;

  std::array<std::atomic<Branch*>, 1U << kTrunkBits> trunk_{};
};

inline BlockTable block_table;

}  // namespace leakgate::runtime
