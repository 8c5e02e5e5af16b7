#pragma once

#include <cstdio>

#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/usable_size.hpp"
#include "runtime/core/address.hpp"
#include "runtime/scan/memory_reader.hpp"
#include "runtime/scan/open_streams.hpp"

namespace leakgate::runtime {

// Decides which words point to which blocks.
class PointerFinder {
 public:
  PointerFinder(const BlockTable& table, MemoryReader& reader)
      : table_(table), reader_(reader), streams_(reader) {}

  // Calls visit(address, value, block) for each word of `range` that keeps a block alive.
  template <typename Visit>
  [[gnu::always_inline]] void ForEachPointer(Range range, Visit visit) {
    reader_.ForEachWord(
        range, [&](Address address, Address word) __attribute__((always_inline)) {
          const Address value = word & kAddressMask;
          Block block;
          if (value < BlockTable::kLowestBlock || !table_.FindAround(value, block)) return;
          if (Unlikely(value - block.begin >= std::max(block.size, sizeof(Address))) &&
              !IsEmptyArray(block)) {
            return;
          }
          if (Unlikely(block.size >= sizeof(FILE)) && streams_.IsLink(address, block)) return;
          visit(address, value, block);
        });
  }

  // The part of a block that the program may have written.
  static Range Contents(const Block& block) {
    return {block.begin,
            block.begin + (Unlikely(block.uses_slack) ? UsableSize(block) : block.size)};
  }

 private:
  // A pointer just past a block's end counts only for `new T[0]`, whose block holds just the
  // element count and whose result points past that. Any other such pointer is more likely the
  // allocator's.
  bool IsEmptyArray(const Block& block) {
    constexpr std::size_t kLargestCookie = 128;
    Address count = 1;
    return block.size >= sizeof(count) && block.size <= kLargestCookie &&
           (block.size == sizeof(count) || IsFromArrayNew(block)) &&
           reader_.Read(block.begin + block.size - sizeof(count), count) && count == 0;
  }

  static bool IsFromArrayNew(const Block& block) {
    if (block.stack == kEmptyStack || (block.size & (block.size - 1)) != 0) return false;
    const EntryPoint entry = stack_depot[block.stack].entry();
    return entry == EntryPoint::kNewArray || entry == EntryPoint::kNewArrayNothrow ||
           entry == EntryPoint::kAlignedNewArray || entry == EntryPoint::kAlignedNewArrayNothrow;
  }

  const BlockTable& table_;
  MemoryReader& reader_;
  OpenStreams streams_;
};

}  // namespace leakgate::runtime
