#include "runtime/blocks/block_table.hpp"

#include "runtime/base/locks.hpp"
#include "runtime/base/pages.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kFanOut = 16;
// The smallest distance between back pointers, and so the furthest that a look-up has to search
// backward granule by granule.
constexpr std::size_t kFirstStride = kFanOut * BlockTable::kGranule;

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

void BlockTable::Write(Address address, std::uint64_t word) {
  Leaf* leaf = LeafOf(address);
  if (Unlikely(leaf == nullptr)) leaf = MakeLeaf(address);
  if (Likely(leaf != nullptr)) leaf->WordAt(address).store(word, std::memory_order_relaxed);
}

void BlockTable::InsertLongParts(Address begin, std::size_t size) {
  constexpr std::size_t kLeafSpan = std::size_t{1} << kLeafBits;
  const Address second = AlignDown(begin, kGranule) + kGranule;
  // The last granule can hold the next block's head, unless this block fills it.
  const Address next_leaf = AlignUp(begin + 1, kLeafSpan);
  const Address end = std::min(AlignDown(begin + size, kGranule), next_leaf);
  Address at = AlignUp(second, kFirstStride);
  for (std::size_t stride = kFirstStride; at < end; stride *= kFanOut) {
    for (; at < end && (at & (stride * kFanOut - 1)) != 0; at += stride) Write(at, begin);
  }
  Write(second, size << 2 | kSizeWordTag);
  // Later leaves get only an entrant. Mapping them would take a quarter of the block's size in
  // address space, which counts against ulimit -v.
  for (at = next_leaf; at <= begin + size; at += kLeafSpan) {
    if (Branch* branch = MakeBranch(at)) branch->entrants[BranchIndex(at)].store(begin);
  }
}

template <BlockTable::Tag kTag>
Address BlockTable::EarlierStart(Address address, std::uint64_t& word) const {
  const auto reaches_from = [&](Address granule) {
    return Reaches(BeginOf<kTag>(granule, word), SizeOf(granule, word), address);
  };
  const Address previous = AlignDown(address, kGranule) - kGranule;
  for (Address granule = previous; granule != previous - kFirstStride; granule -= kGranule) {
    word = Read(granule);
    if (Has<kTag>(word)) return reaches_from(granule) ? granule : 0;
    if (IsHead(word)) return 0;
  }
  for (std::size_t stride = kFirstStride; stride < Address{1} << kLeafBits; stride *= kFanOut) {
    const Address round = AlignDown(previous, stride);
    const std::uint64_t hint = Read(round);
    if (hint == 0) continue;
    Address granule = round;
    if ((hint & 3) == kSizeWordTag) granule = round - kGranule;
    if ((hint & 7) == 0) granule = AlignDown(hint, kGranule);
    word = Read(granule);
    if (Has<kTag>(word) && reaches_from(granule)) return granule;
  }
  const Address entrant = AlignDown(EntrantOf(address), kGranule);
  word = entrant == 0 ? 0 : Read(entrant);
  return Has<kTag>(word) && reaches_from(entrant) ? entrant : 0;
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
    std::atomic<std::uint64_t>& bits = LeafOf(at)->used_stretches;
    is_in_use ? bits.fetch_or(StretchBit(at)) : bits.fetch_and(~StretchBit(at));
  }
}

Address BlockTable::NextUsedRegion(Address from) const {
  while (from <= kAddressMask) {
    if (trunk_[TrunkIndex(from)].load(std::memory_order_acquire) == nullptr) {
      from = AlignUp(from + 1, Address{1} << (kLeafBits + kBranchBits));
      continue;
    }
    const Address leaf_end = AlignUp(from + 1, Address{1} << kLeafBits);
    Leaf* leaf = LeafOf(from);
    while (leaf != nullptr && from < leaf_end) {
      const bool in_use = IsInUse(*leaf, from);
      if (in_use && leaf->RegionEpoch(from).load(std::memory_order_relaxed) != 0) return from;
      from = AlignUp(from + 1, Address{1} << (in_use ? kRegionBits : kStretchBits));
    }
    from = leaf_end;
  }
  return kNoRegion;
}

}  // namespace leakgate::runtime
