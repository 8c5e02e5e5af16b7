#include "runtime/blocks/block_table.hpp"

#include "runtime/base/locks.hpp"
#include "runtime/base/pages.hpp"
#include "runtime/process/heap_pages.hpp"

namespace leakgate::runtime {
namespace {

// The distance between back pointers in a block's first region, and so the furthest that a look-up
// has to search backward granule by granule.
constexpr std::size_t kStride = 16 * BlockTable::kGranule;

}  // namespace

BlockTable::Branch* BlockTable::MakeBranch(Address address) {
  const ScopedLock lock(LockFor(LockName::kBlockTable));
  std::atomic<Branch*>& branch = trunk_[TrunkIndex(address)];
  if (branch.load() == nullptr) branch.store(MapZeroed<Branch>());
  return branch.load();
}

BlockTable::Leaf* BlockTable::MakeLeaf(Address address, Leaf* mapped) {
  Branch* branch = MakeBranch(address);
  if (branch == nullptr) return nullptr;
  const ScopedLock lock(LockFor(LockName::kBlockTable));
  std::atomic<Leaf*>& leaf = branch->leaves[BranchIndex(address)];
  if (leaf.load() == nullptr) leaf.store(mapped != nullptr ? mapped : MapZeroed<Leaf>());
  return leaf.load();
}

void BlockTable::TouchRegion(Leaf& leaf, Address region) {
  if (!IsInUse(leaf, region)) {
    leaf.used_stretches.fetch_or(StretchBit(region), std::memory_order_relaxed);
  }
  LogTouchedRegion(region, leaf.RegionEpoch(region));
}

void BlockTable::InsertLongParts(Leaf& leaf, Address begin, std::size_t size) {
  constexpr std::size_t kLeafSpan = std::size_t{1} << kLeafBits;
  const Address second = AlignDown(begin, kGranule) + kGranule;
  // The last granule can hold the next block's head, unless this block fills it.
  const Address next_leaf = AlignUp(begin + 1, kLeafSpan);
  const Address next_region = AlignUp(begin + 1, kRegion);
  const Address end = std::min(AlignDown(begin + size, kGranule), next_region);
  for (Address at = AlignUp(second, kStride); at < end; at += kStride) {
    leaf.WordAt(at).store(begin, std::memory_order_relaxed);
  }
  if (const Address last = std::min(begin + size, next_leaf - 1); last >= next_region) {
    std::fill(&leaf.covers[Leaf::Index(next_region, kRegionBits)],
              &leaf.covers[Leaf::Index(last, kRegionBits)] + 1,
              Leaf::Index(begin, kGranuleBits) + 1);
  }
  if (Leaf* second_leaf = Likely(second != next_leaf) ? &leaf : MakeLeaf(second)) {
    second_leaf->WordAt(second).store(size << 2 | kSizeWordTag, std::memory_order_relaxed);
  }
  // Later leaves get only an entrant. Mapping them would take a quarter of the block's size in
  // address space, which counts against ulimit -v.
  for (Address at = next_leaf; at <= begin + size; at += kLeafSpan) {
    if (Branch* branch = MakeBranch(at)) branch->entrants[BranchIndex(at)].store(begin);
  }
}

template <BlockTable::Tag kTag>
Address BlockTable::EarlierStart(Address address, std::uint64_t& word) const {
  const auto reaches_from = [&](Address granule) {
    return Reaches(BeginOf<kTag>(granule, word), SizeOf(granule, word), address);
  };
  const Address previous = AlignDown(address, kGranule) - kGranule;
  for (Address granule = previous; granule != previous - kStride; granule -= kGranule) {
    word = Read(granule);
    if (Has<kTag>(word)) return reaches_from(granule) ? granule : 0;
    if (IsHead(word)) return 0;
  }
  const auto starts_at = [&](Address hint) {
    word = hint == 0 ? 0 : Read(hint);
    return Has<kTag>(word) && reaches_from(AlignDown(hint, kGranule));
  };
  const Address round = AlignDown(previous, kStride);
  Address hint = Read(round);
  if ((hint & 7) != 0) hint = (hint & 3) == kSizeWordTag ? round - kGranule : round;
  if (starts_at(hint)) return AlignDown(hint, kGranule);
  const Leaf* leaf = LeafOf(address);
  if (const std::size_t cover =
          leaf == nullptr ? 0 : leaf->covers[Leaf::Index(address, kRegionBits)]) {
    hint = AlignDown(address, Address{1} << kLeafBits) + (cover - 1) * kGranule;
    if (starts_at(hint)) return hint;
  }
  hint = EntrantOf(address);
  return starts_at(hint) ? AlignDown(hint, kGranule) : 0;
}

bool BlockTable::FindStartingEarlier(Address address, Block& block) const {
  std::uint64_t head = 0;
  const Address granule = EarlierStart<kLive>(address, head);
  if (granule != 0) block = Unpack(granule, head);
  return granule != 0;
}

Address BlockTable::FindFreedAround(Address address) const {
  if (LeafOf(address) == nullptr && !MayBeReached(address)) return 0;
  std::uint64_t word = Read(address);
  if (Has<kLive>(word) && BeginOf<kLive>(address, word) <= address) return 0;
  if (Has<kFreed>(word) && BeginOf<kFreed>(address, word) <= address) {
    return BeginOf<kFreed>(address, word);
  }
  const Address granule = EarlierStart<kFreed>(address, word);
  return granule == 0 ? 0 : BeginOf<kFreed>(granule, word);
}

void BlockTable::Update(const Block& was, const Block& now) {
  std::uint64_t expected = Pack(was);
  LeafOf(was.begin)->WordAt(was.begin).compare_exchange_strong(expected, Pack(now));
}

void BlockTable::Clear() {
  for (const std::atomic<Branch*>& branch : trunk_) {
    if (branch.load() == nullptr) continue;
    for (const std::atomic<Leaf*>& leaf : branch.load()->leaves) {
      if (leaf.load() != nullptr) ClearMemory(RangeOf(*leaf.load()));
    }
  }
}

Address BlockTable::FirstRegionWithBlock(Range regions) const {
  Address region = regions.begin;
  while (region < regions.end &&
         !IsHead(BitsOfAll<kRegion / kGranule>(&LeafOf(region)->WordAt(region)))) {
    region += kRegion;
  }
  return region;
}

void BlockTable::SetInUse(Range range, bool is_in_use) {
  for (Address at = range.begin; at < range.end; at += Address{1} << kStretchBits) {
    Leaf* leaf = LeafOf(at);
    if (leaf == nullptr && is_in_use) leaf = MakeLeaf(at);
    if (leaf == nullptr || IsInUse(*leaf, at) == is_in_use) continue;
    std::atomic<std::uint64_t>& bits = leaf->used_stretches;
    is_in_use ? bits.fetch_or(StretchBit(at)) : bits.fetch_and(~StretchBit(at));
  }
}

Range BlockTable::RecordsOf(Range range) const {
  const Leaf* leaf = LeafOf(range.begin);
  if (leaf == nullptr) return {};
  const Word* words = &leaf->WordAt(range.begin);
  return {AddressOf(words), AddressOf(words + range.size() / kGranule)};
}

void BlockTable::DropRecords(Range range) const { DropPages(RecordsOf(range)); }

bool BlockTable::MoveRecords(Range from, Address to) {
  if (LeafOf(to) == nullptr && MakeLeaf(to) == nullptr) return false;
  const Range source = RecordsOf(from);
  const Range target = RecordsOf({to, to + from.size()});
  const bool has_moved = MovePagesFromUnder(source, target.begin) == Moved::kYes;
  AvoidHugePages(has_moved ? source : target);
  return has_moved;
}

Address BlockTable::NextUsedRegion(Range regions) const {
  const Address end = std::min(regions.end, kAddressMask);
  for (Address from = regions.begin; from < end;) {
    if (trunk_[TrunkIndex(from)].load(std::memory_order_acquire) == nullptr) {
      from = AlignUp(from + 1, Address{1} << (kLeafBits + kBranchBits));
      continue;
    }
    const Address leaf_end = AlignUp(from + 1, Address{1} << kLeafBits);
    Leaf* leaf = LeafOf(from);
    while (leaf != nullptr && from < std::min(leaf_end, end)) {
      const bool in_use = IsInUse(*leaf, from);
      if (in_use && leaf->RegionEpoch(from).load(std::memory_order_relaxed) != 0) return from;
      from = AlignUp(from + 1, Address{1} << (in_use ? kRegionBits : kStretchBits));
    }
    from = leaf_end;
  }
  return kNoRegion;
}

}  // namespace leakgate::runtime
