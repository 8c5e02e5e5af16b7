#include "runtime/scan/hidden_pointers.hpp"

#include <algorithm>

#include "runtime/blocks/block_table.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/scan/marker.hpp"
#include "runtime/scan/roots.hpp"
#include "runtime/scan/storage_kinds.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kWordSize = sizeof(Address);

bool IsFromMalloc(const Block& block) {
  if (block.stack == kEmptyStack) return false;
  const EntryPoint entry = stack_depot[block.stack].entry();
  return entry == EntryPoint::kMalloc || entry == EntryPoint::kCalloc ||
         entry == EntryPoint::kRealloc;
}

// Whether a value that starts inside `previous` has the sixth byte that all of `targets` share.
// Few do, and this tests all seven at once.
bool MayStraddle(Address previous, Address word, Range targets) {
  constexpr Address kOnes = 0x0001'0101'0101'0101;
  if (targets.begin >> 40 != targets.end >> 40) return (previous | word) != 0;
  const Address differences = (previous >> 48 | word << 16) ^ (targets.begin >> 40) * kOnes;
  return ((differences - kOnes) & ~differences & kOnes << 7) != 0;
}

std::uint64_t OriginOf(const Block& block) {
  return std::uint64_t{block.context} << 32 | block.stack;
}

}  // namespace

HiddenPointers::HiddenPointers(MemoryReader& reader, const MappedVector<Block>& unreached,
                               MappedVector<StackId>& unproven)
    : reader_(reader), unproven_(unproven) {
  for (const Block& block : unreached) {
    if (block_table.IsMarked(block.begin)) continue;
    targets_ = {std::min(targets_.begin, block.begin),
                std::max(targets_.end, ExtentOf(block).end + 1)};
    reader.ForEachWord(ContentsOf(block), [&](Address, Address word) {
      Block target;
      if (block_table.FindAround(word & kAddressMask, target) && target.begin != block.begin &&
          !block_table.IsMarked(target.begin)) {
        pointed_to_.Append(target.begin);
      }
    });
  }
  std::sort(pointed_to_.begin(), pointed_to_.end());
  pointed_to_.Erase(std::unique(pointed_to_.begin(), pointed_to_.end()), pointed_to_.end());
}

bool HiddenPointers::IsOneOfCrowd(const Block& block) {
  constexpr std::ptrdiff_t kCrowd = 32;
  if (!std::binary_search(pointed_to_.begin(), pointed_to_.end(), block.begin)) return false;
  if (their_origins_.empty()) {
    for (const Address begin : pointed_to_) {
      if (Block other; block_table.Find(begin, other)) their_origins_.Append(OriginOf(other));
    }
    std::sort(their_origins_.begin(), their_origins_.end());
  }
  const auto [first, last] =
      std::equal_range(their_origins_.begin(), their_origins_.end(), OriginOf(block));
  return last - first >= kCrowd;
}

void HiddenPointers::TryOffset(const Block* holder, Address address, Address base, Address offset) {
  constexpr Address kLarge = Address{1} << 32;
  Block block;
  if (!block_table.Find(base + offset, block) || block_table.IsMarked(block.begin)) return;
  // From the low globals of a program that is not position-independent, every pointer is one.
  if (offset + kLarge < 2 * kLarge || base < kLarge) {
    if ((holder != nullptr && IsRecordOfLoader(*holder)) || IsOneOfCrowd(block)) return;
    const StorageKind* kind = FindStorageKind(holder != nullptr ? holder->stack : kEmptyStack);
    if (kind == nullptr) AskForStorageKind(holder->stack, unproven_);
    if (kind == nullptr || kind->has_no_offsets) return;
  }
  found_.Append({Root::Kind::kOffset, address, block});
}

const MappedVector<HiddenPointers::Found>& HiddenPointers::FindIn(Range holder) {
  found_.Clear();
  if (holder.empty() || targets_.empty()) return found_;
  Block holding_block;
  const Block* own = block_table.Find(holder.begin, holding_block) ? &holding_block : nullptr;
  const bool is_c_object = own != nullptr && IsFromMalloc(*own);
  const Range targets = targets_;
  Address previous_address = 0;
  Address previous = 0;
  // A packed struct can begin and end inside a word.
  const Range words{AlignDown(holder.begin, kWordSize), AlignUp(holder.end, kWordSize)};
  reader_.ForEachWord(words, [&](Address address, Address word) {
    if (MayStraddle(previous, word, targets) && address == previous_address + kWordSize) {
#pragma GCC unroll 7
      for (unsigned offset = 1; offset < kWordSize; ++offset) {
        const Address value = previous >> (8 * offset) | word << (8 * (kWordSize - offset));
        const Address begin = previous_address + offset;
        if (Block block; Unlikely(targets.Contains(value)) && begin >= holder.begin &&
                         begin + kWordSize <= holder.end && block_table.FindAround(value, block)) {
          found_.Append({Root::Kind::kUnaligned, begin, block});
        }
      }
    }
    previous_address = address;
    previous = word;
    if (word == 0 || address < holder.begin || address + kWordSize > holder.end) return;
    if (Unlikely(targets.Contains(address + word))) TryOffset(own, address, address, word);
    if (is_c_object && Unlikely(targets.Contains(holder.begin + word))) {
      TryOffset(own, address, holder.begin, word);
    }
  });
  return found_;
}

}  // namespace leakgate::runtime
