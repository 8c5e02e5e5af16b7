#include "runtime/scan/container_layouts.hpp"

#include <algorithm>
#include <array>

#include "runtime/blocks/block_table.hpp"
#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kWord = sizeof(Address);

struct Vector {
  Range elements;
  Address capacity_end;
};

// libstdc++'s.
struct GnuDeque {
  struct Iterator {
    Address element;
    Range buffer;
    Address map_slot;
  };
  Address map;
  std::size_t map_size;
  Iterator start;
  Iterator finish;
};

// libc++'s.
struct LlvmDeque {
  Address map;
  Range map_slots;
  Address map_end;
  std::size_t start;
  std::size_t size;
};

struct OneEntryTable {
  std::uint8_t capacity;  // Or part of the seed, where the block starts with a header.
  std::uint64_t : 9;
  std::uint64_t size : 47;
  Address control;
  Address slot;
};

bool IsWithin(Range inner, Range outer) {
  return outer.begin <= inner.begin && inner.begin <= inner.end && inner.end <= outer.end;
}

bool operator==(Range left, Range right) {
  return left.begin == right.begin && left.end == right.end;
}

bool HoldsAddress(Address slot, Address address, MemoryReader& reader) {
  Address word = 0;
  return reader.Read(slot, word) && word == address;
}

// Calls describe(members) for each Layout that has the pointer of `step` among its members, until
// one gives a description.
template <typename Layout, typename Describe>
std::optional<Description> TryEachMember(const Step& step, MemoryReader& reader,
                                         Describe describe) {
  for (std::size_t offset = 0; offset < sizeof(Layout); offset += kWord) {
    const Range object{step.pointer_address - offset,
                       step.pointer_address - offset + sizeof(Layout)};
    Layout members{};
    if (!IsWithin(object, step.holder) || !reader.Read(object.begin, members)) continue;
    if (std::optional<Description> description = describe(members)) {
      description->object = object;
      return description;
    }
  }
  return std::nullopt;
}

std::optional<Description> Describe(const GnuDeque& deque, Range buffer, MemoryReader& reader) {
  const bool is_first = deque.start.buffer == buffer;
  const bool is_last = deque.finish.buffer == buffer;
  if ((!is_first && !is_last) || deque.start.map_slot > deque.finish.map_slot) return std::nullopt;
  const Range map{deque.map, deque.map + deque.map_size * kWord};
  for (const GnuDeque::Iterator& end : {deque.start, deque.finish}) {
    if (!map.Contains(end.map_slot) || !end.buffer.Contains(end.element) ||
        !HoldsAddress(end.map_slot, end.buffer.begin, reader)) {
      return std::nullopt;
    }
  }
  const Range counted{is_first ? deque.start.element : buffer.begin,
                      is_last ? deque.finish.element : buffer.end};
  if (!IsWithin(counted, buffer)) return std::nullopt;
  return Description{Container::kDeque, {}, map, counted};
}

std::optional<Description> Describe(const LlvmDeque& deque, Range buffer, Address slot,
                                    std::size_t element_size, MemoryReader& reader) {
  const Range map{deque.map, deque.map_end};
  const Range slots = deque.map_slots;
  Block block;
  if (element_size == 0 || !IsWithin(slots, map) || !block_table.Find(map.begin, block) ||
      block.size != map.size()) {
    return std::nullopt;
  }
  if (!slots.Contains(slot) || !HoldsAddress(slot, buffer.begin, reader)) {
    for (slot = slots.begin; slot < slots.end && !HoldsAddress(slot, buffer.begin, reader);) {
      slot += kWord;
    }
  }
  const std::size_t room = slots.size() / kWord * buffer.size() / element_size;
  if (slot >= slots.end || deque.start > room || deque.size > room - deque.start ||
      buffer.size() % element_size != 0) {
    return std::nullopt;
  }
  // As if the deque's buffers were one array, of which this is a part.
  const std::size_t before = (slot - slots.begin) / kWord * buffer.size();
  const auto address_of = [&](std::size_t element) {
    return buffer.begin + std::clamp(element * element_size, before, before + buffer.size()) -
           before;
  };
  return Description{Container::kDeque,
                     {},
                     map,
                     {address_of(deque.start), address_of(deque.start + deque.size)},
                     true};
}

std::uint8_t ByteAt(Address address, MemoryReader& reader) {
  std::uint8_t byte = 0;
  reader.Read(address, byte);
  return byte;
}

// Abseil reads control bytes in groups of 16, or of 8 without SSE2.
constexpr std::size_t kNarrowGroup = 8;
constexpr std::size_t kWideGroup = 16;

constexpr std::uint8_t kSentinel = 0xFF;

// A sentinel follows the control bytes, and then a copy of the first of them to fill a group.
bool AreControlBytes(Address control, std::size_t capacity, MemoryReader& reader) {
  constexpr std::uint8_t kEmpty = 0x80;
  if (ByteAt(control + capacity, reader) != kSentinel) return false;
  for (std::size_t index = 0; index < kNarrowGroup - 1; ++index) {
    const std::uint8_t copy = ByteAt(control + capacity + 1 + index, reader);
    if (copy == kSentinel ||
        copy != (index < capacity ? ByteAt(control + index, reader) : kEmpty)) {
      return false;
    }
  }
  return true;
}

// Since 20260817, a sentinel among the control bytes stands for a slot that was not allocated.
bool HasEverySlot(Range control, MemoryReader& reader) {
  while (!control.empty() && ByteAt(control.begin, reader) != kSentinel) ++control.begin;
  return control.empty();
}

// The nodes of gMock's tables under libstdc++ and libc++, by their size.
struct MockNode {
  enum class Kind : std::uint8_t {
    kState,     // A mock with an expectation. `detail` is the offset of its flag `leakable`.
    kMethod,    // One of that mock's methods.
    kReaction,  // A NiceMock or StrictMock. `detail` is the offset of its CallReaction.
  };
  std::size_t size;
  Range key;  // libc++ stores a hash as well, which equals the key.
  Kind kind;
  std::size_t detail;
};

constexpr std::array<MockNode, 7> kMockNodes{{
    {176, {32, 40}, MockNode::Kind::kState, 120},
    {200, {32, 40}, MockNode::Kind::kState, 120},  // With _GLIBCXX_DEBUG.
    {136, {32, 40}, MockNode::Kind::kState, 104},
    {40, {32, 40}, MockNode::Kind::kMethod, 0},
    {24, {8, 16}, MockNode::Kind::kReaction, 16},
    {32, {8, 24}, MockNode::Kind::kReaction, 24},
    {48, {32, 40}, MockNode::Kind::kReaction, 40},
}};

}  // namespace

std::optional<Description> DescribeVector(Range buffer, const Step& step, MemoryReader& reader) {
  return TryEachMember<Vector>(step, reader, [buffer](const Vector& vector) {
    const bool fits = Range{vector.elements.begin, vector.capacity_end} == buffer &&
                      IsWithin(vector.elements, buffer);
    return fits ? std::optional(Description{Container::kVector, {}, {}, vector.elements})
                : std::nullopt;
  });
}

std::optional<Description> DescribeDeque(Range buffer, const Step& step, Address slot,
                                         std::size_t element_size, MemoryReader& reader) {
  constexpr std::size_t kSmallestBuffer = 257;
  if (buffer.size() < kSmallestBuffer) return std::nullopt;
  const std::optional<Description> description = TryEachMember<GnuDeque>(
      step, reader, [&](const GnuDeque& deque) { return Describe(deque, buffer, reader); });
  if (description) return description;
  return TryEachMember<LlvmDeque>(step, reader, [&](const LlvmDeque& deque) {
    return Describe(deque, buffer, slot, element_size, reader);
  });
}

std::optional<Description> DescribeOneEntryTable(Range buffer, const Step& step,
                                                 MemoryReader& reader) {
  return TryEachMember<OneEntryTable>(step, reader, [buffer](const OneEntryTable& table) {
    const bool fits =
        table.control == table.slot && table.size <= 1 &&
        (table.slot == buffer.begin ? table.capacity == 1 : table.slot == buffer.begin + kWord);
    const Range counted{buffer.begin, table.size == 0 ? buffer.begin : buffer.end};
    return fits ? std::optional(Description{Container::kOneEntryTable, {}, {}, counted})
                : std::nullopt;
  });
}

std::optional<FlatTable> FlatTable::In(Range block, const Step& step, std::size_t slot_size,
                                       MemoryReader& reader) {
  // The header's size differs between versions, but the table points past it. The slots end the
  // block.
  Address pointer = 0;
  reader.Read(step.pointer_address, pointer);
  for (const Address control :
       {block.begin, block.begin + kWord, block.begin + 2 * kWord, pointer}) {
    if (!block.Contains(control)) continue;
    for (std::size_t capacity = 1; control + kNarrowGroup + capacity * (1 + kWord) <= block.end;
         capacity = 2 * capacity + 1) {
      if (!AreControlBytes(control, capacity, reader)) continue;
      const std::size_t room = block.end - (control + capacity + kNarrowGroup);
      const std::size_t size = slot_size != 0 ? slot_size : AlignDown(room / capacity, kWord);
      // All that may be left is the rest of a wide group, and padding to align the first slot.
      if (capacity * size <= room && room - capacity * size < kWideGroup + size &&
          HasEverySlot({control, control + capacity}, reader)) {
        return FlatTable(control, {block.end - capacity * size, block.end}, size);
      }
    }
  }
  return std::nullopt;
}

bool FlatTable::IsEmptySlot(Address address, MemoryReader& reader) const {
  constexpr std::uint8_t kNotFull = 0x80;
  return slots_.Contains(address) &&
         (ByteAt(control_ + (address - slots_.begin) / slot_size_, reader) & kNotFull) != 0;
}

bool IsKeyOfMock(Range node, Address address, Range target, MemoryReader& reader) {
  const auto* layout =
      std::find_if(kMockNodes.begin(), kMockNodes.end(), [&](const MockNode& each) {
        return each.size == node.size() && each.key.Contains(address - node.begin);
      });
  if (layout == kMockNodes.end()) return false;
  if (layout->kind == MockNode::Kind::kState)
    return ByteAt(node.begin + layout->detail, reader) == 0;
  // A mocked method's object, like most mocks, starts with a vtable pointer. Its second word points
  // to its mock.
  std::array<Address, 2> start{};
  Address value = 0;
  if (!reader.Read(address, value) || !reader.Read(value, start[0]) ||
      LinkMapAt(start[0]) == nullptr) {
    return false;
  }
  if (layout->kind == MockNode::Kind::kMethod) {
    return reader.Read(value, start) && target.Contains(start[1]);
  }
  constexpr std::uint32_t kLastReaction = 2;
  std::uint32_t reaction = 0;
  return reader.Read(node.begin + layout->detail, reaction) && reaction <= kLastReaction;
}

Address MockOfState(Range node, MemoryReader& reader) {
  // The node of a std::map, with the place where the mock was first used. Strings and a set follow.
  struct Start {
    std::array<Address, 4> links;
    Address mock;
    Address file;
    int line;
  } start{};
  constexpr Range kSizes{96, 256};
  if (!kSizes.Contains(node.size()) || !reader.Read(node.begin, start)) return 0;
  Block block;
  const bool fits = (start.file == 0 ? start.line == -1 : start.line > 0) &&
                    block_table.FindAround(start.mock & kAddressMask, block) &&
                    (start.file == 0 || LinkMapAt(start.file) != nullptr);
  return fits ? start.mock : 0;
}

}  // namespace leakgate::runtime
