#pragma once

// The memory layouts of the containers of libstdc++, libc++, Abseil and gMock. These functions go
// by layout alone, which a user's ring buffer or arena can share. spare_storage.hpp says how a
// match is confirmed.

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
  // libc++'s deque stores element numbers, not pointers. If `is_numbered`, `counted` is in elements
  // from the start of the deque's first buffer, and this buffer is number `index`.
  bool is_numbered;
  std::uint32_t index;
  Range counted;

  // The addresses of this buffer's live elements. If `element_size` is needed but is 0 (unknown),
  // every address that could be live.
  [[nodiscard]] Range Counted(std::size_t element_size) const;
};

// The word at `address` points to the start of `block`. If that word looks like the first member of
// a vector or a deque that ends by `limit`, adds the container's buffers.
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
