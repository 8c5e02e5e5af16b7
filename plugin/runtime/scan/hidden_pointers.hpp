#pragma once

// References to a block that are not an aligned word with its address. They are rare and costly to
// look for, so a search does that only before it calls a block lost. There are three kinds:
// - A pointer that lies across two words, as a member of a packed struct can.
// - An offset from the word itself, as boost::interprocess::offset_ptr is.
// - In a block from malloc, an offset from that block's start, as in fontconfig.
//
// Every number is some offset, and in a heap a length or a count soon equals the distance to some
// block. So an offset must lead exactly to a block's start, and a small one counts only if
// - its holder is not proven to have none, and
// - its block is not one of a crowd: of many that one stack has allocated in one test, and that
//   lost blocks point to. A large lost tree or list would else be hit, and then wholly hidden.

#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"
#include "runtime/process/memory_reader.hpp"
#include "runtime/scan/root.hpp"

namespace leakgate::runtime {

class HiddenPointers {
 public:
  struct Found {
    Root::Kind kind;
    Address address;
    Block block;
  };

  // Looks for the unmarked blocks of `unreached`.
  HiddenPointers(MemoryReader& reader, const MappedVector<Block>& unreached,
                 MappedVector<StackId>& unproven);

  // The result lasts until the next call.
  const MappedVector<Found>& FindIn(Range holder);

 private:
  void TryOffset(const Block* holder, Address address, Address base, Address offset);
  bool IsOneOfCrowd(const Block& block);

  MemoryReader& reader_;
  MappedVector<StackId>& unproven_;
  Range targets_{kAddressMask, 0};
  MappedVector<Found> found_;
  // The blocks that an unmarked one points to, and their stacks and contexts. Each is sorted.
  MappedVector<Address> pointed_to_;
  MappedVector<std::uint64_t> their_origins_;
};

}  // namespace leakgate::runtime
