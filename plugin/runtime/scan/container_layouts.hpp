#pragma once

// The memory layouts of the containers of libstdc++, libc++, Abseil and gMock. These functions go
// by layout alone, which a user's ring buffer or arena can share. spare_storage.hpp says how a
// match is proven.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/core/address.hpp"
#include "runtime/process/memory_reader.hpp"

namespace leakgate::runtime {

enum class Container : std::uint8_t {
  kNone,
  kVector,
  kDeque,
  kFlatTable,
  kOneEntryTable,  // A flat table without control bytes.
  kMockTable,
};

// A pointer, and the root or block that it lies in.
struct Step {
  Address pointer_address = 0;
  Range holder;
};

// What a container says about one of its buffers.
struct Description {
  Container container;
  Range object;   // The container itself.
  Range map;      // A deque's array of buffers.
  Range counted;  // The live elements.
  bool depends_on_element_size = false;
};

// Each describes `buffer`, if the pointer of `step` is a member of a container that owns it.
std::optional<Description> DescribeVector(Range buffer, const Step& step, MemoryReader& reader);
// `slot` is where the deque's map may point to the buffer. libc++ stores numbers of elements, not
// pointers, so it is described only with an `element_size`.
std::optional<Description> DescribeDeque(Range buffer, const Step& step, Address slot,
                                         std::size_t element_size, MemoryReader& reader);

// Right only for the versions of Abseil that StorageKind::has_one_entry_tables stands for.
std::optional<Description> DescribeOneEntryTable(Range buffer, const Step& step,
                                                 MemoryReader& reader);

// An Abseil flat_hash_map or flat_hash_set: a header, a control byte for each slot, and the slots.
class FlatTable {
 public:
  // A `slot_size` of 0 is unknown. The slots are then taken to be as large as they can be.
  static std::optional<FlatTable> In(Range block, const Step& step, std::size_t slot_size,
                                     MemoryReader& reader);

  [[nodiscard]] Range slots() const { return slots_; }
  [[nodiscard]] bool IsEmptySlot(Address address, MemoryReader& reader) const;

 private:
  FlatTable(Address control, Range slots, std::size_t slot_size)
      : control_(control), slots_(slots), slot_size_(slot_size) {}

  Address control_;
  Range slots_;
  std::size_t slot_size_;
};

// Whether the word at `address` in `node`, which points into `target`, is a key in one of gMock's
// tables of mocks, and the mock is not allowed to leak.
bool IsKeyOfMock(Range node, Address address, Range target, MemoryReader& reader);

// The mock, if `node` may be gMock's record of one, whatever the size of its members. Else 0.
Address MockOfState(Range node, MemoryReader& reader);

}  // namespace leakgate::runtime
