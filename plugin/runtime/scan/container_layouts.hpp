#pragma once

// How the containers of libstdc++, libc++, Abseil and gMock lie in memory. Everything here goes by
// shape, and a ring or an arena can have the same shape. See SpareStorage for the proof.

#include <cstddef>
#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/core/address.hpp"
#include "runtime/scan/memory_reader.hpp"

namespace leakgate::runtime {

enum class Container : std::uint8_t { kVector, kDeque, kFlatTable, kMockTable };

// A block of elements, as one container object describes it.
struct Buffer {
  Range storage;
  Range object;  // The container itself.
  Container container;
  // libc++'s deque numbers its elements, so the range depends on their size. It is in elements
  // then, from the start of the deque's first buffer, and this one is number `index`.
  bool is_numbered;
  std::uint32_t index;
  Range counted;

  // The addresses of the elements that the container counts. With an `element_size` of 0, all that
  // could be.
  [[nodiscard]] Range Counted(std::size_t element_size) const;
};

// If a vector or a deque begins at `address`, with a pointer to the start of `block`, adds its
// buffers. The object must end by `limit`.
void AddBuffers(Address address, Address limit, const Block& block, const BlockTable& table,
                MemoryReader& reader, MappedVector<Buffer>& buffers);

// An Abseil flat_hash_map or flat_hash_set keeps a control byte for each slot, in the same block.
class FlatTable {
 public:
  FlatTable() = default;
  FlatTable(Range block, MemoryReader& reader);

  [[nodiscard]] bool IsEmptySlot(Address address, MemoryReader& reader) const;

 private:
  bool Fits(Range block, Address control, std::size_t capacity, MemoryReader& reader);

  Address control_ = 0;
  Range slots_;
  std::size_t slot_size_ = 0;
};

// Whether the word at `address` in `node`, which holds `value`, is a key in one of gMock's tables
// of mocks, and the mock is not allowed to leak.
bool IsKeyOfMock(Range node, Address address, Address value, const Block& target,
                 MemoryReader& reader);

}  // namespace leakgate::runtime
