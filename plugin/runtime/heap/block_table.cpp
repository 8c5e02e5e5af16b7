#include "runtime/heap/block_table.hpp"

#include "runtime/base/locks.hpp"
#include "runtime/base/pages.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kFanOut = 16;
// The first round address, and so the furthest that a head is looked for granule by granule.
constexpr std::size_t kFirstStride = kFanOut * BlockTable::kGranule;

}  // namespace

BlockTable::Leaf* BlockTable::MakeLeaf(Address address) {
  const ScopedLock lock(LockFor(LockName::kBlockTable));
  std::atomic<Branch*>& branch = trunk_[TrunkIndex(address)];
  if (branch.load() == nullptr) branch.store(MapZeroed<Branch>());
  if (branch.load() == nullptr) return nullptr;
  std::atomic<Leaf*>& leaf = (*branch.load())[BranchIndex(address)];
  if (leaf.load() == nullptr) leaf.store(MapZeroed<Leaf>());
  return leaf.load();
}

void BlockTable::TouchRegion(Leaf& leaf, Address region) {
  if ((leaf.used_spans.load(std::memory_order_relaxed) & SpanBit(region)) == 0) {
    leaf.used_spans.fetch_or(SpanBit(region), std::memory_order_relaxed);
  }
  LogTouchedRegion(region, leaf.RegionEpoch(region));
}

void BlockTable::Write(Address address, std::uint64_t word) {
  Leaf* leaf = LeafOf(address);
  if (Unlikely(leaf == nullptr)) leaf = MakeLeaf(address);
  if (Likely(leaf != nullptr)) leaf->WordAt(address).store(word, std::memory_order_relaxed);
}

void BlockTable::InsertLongParts(Address begin, std::size_t size) {
  const Address second = AlignDown(begin, kGranule) + kGranule;
  // The last granule can hold the next block's head, unless this block fills it.
  const Address end = AlignDown(begin + size, kGranule);
  Address at = AlignUp(second, kFirstStride);
  for (std::size_t stride = kFirstStride; at < end; stride *= kFanOut) {
    for (; at < end && (at & (stride * kFanOut - 1)) != 0; at += stride) Write(at, begin);
  }
  Write(second, size << 2 | kSizeWordTag);
  // FindAround gives up at once on an address that has no leaf.
  constexpr std::size_t kLeafSpan = std::size_t{1} << kLeafBits;
  for (at = AlignUp(begin, kLeafSpan); at <= begin + size; at += kLeafSpan) {
    if (LeafOf(at) == nullptr) MakeLeaf(at);
  }
}

bool BlockTable::FindStartingEarlier(Address address, Block& block) const {
  const Address previous = AlignDown(address, kGranule) - kGranule;
  for (std::size_t back = 0; back < kFirstStride; back += kGranule) {
    const std::uint64_t word = Read(previous - back);
    if (!IsHead(word)) continue;
    block = Unpack(previous - back, word);
    return Reaches(block, address);
  }
  for (std::size_t stride = kFirstStride; stride <= kAddressMask; stride *= kFanOut) {
    const Address round = AlignDown(previous, stride);
    const std::uint64_t hint = Read(round);
    if (hint == 0) continue;
    Address granule = round;
    if (!IsHead(hint)) granule = (hint & kSizeWordTag) != 0 ? round - kGranule : hint;
    const std::uint64_t word = Read(granule);
    if (!IsHead(word)) continue;
    block = Unpack(granule, word);
    if (Reaches(block, address)) return true;
  }
  return false;
}

void BlockTable::Update(const Block& was, const Block& now) {
  std::uint64_t expected = Pack(was);
  LeafOf(was.begin)->WordAt(was.begin).compare_exchange_strong(expected, Pack(now));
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
      const bool in_use = (leaf->used_spans.load(std::memory_order_relaxed) & SpanBit(from)) != 0;
      if (in_use && leaf->RegionEpoch(from).load(std::memory_order_relaxed) != 0) return from;
      from = AlignUp(from + 1, Address{1} << (in_use ? kRegionBits : kSpanBits));
    }
    from = leaf_end;
  }
  return kNoRegion;
}

}  // namespace leakgate::runtime
