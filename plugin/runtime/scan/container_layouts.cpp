#include "runtime/scan/container_layouts.hpp"

#include <algorithm>
#include <array>

#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kWord = sizeof(Address);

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

bool IsWithin(Address address, Range range) { return address - range.begin <= range.size(); }

// Calls visit(storage, index) for the block in each of a deque's map slots, provided that every
// slot points to a block and all the blocks have the same size.
template <typename Visit>
void ForEachDequeBuffer(Range slots, const BlockTable& table, MemoryReader& reader, Visit visit) {
  std::size_t size = 0;
  for (const bool is_checked : {false, true}) {
    for (Address slot = slots.begin; slot < slots.end; slot += kWord) {
      Address begin = 0;
      Block block;
      if (!reader.Read(slot, begin) || !table.Find(begin & kAddressMask, block)) return;
      if (size != 0 && block.size != size) return;
      size = block.size;
      if (is_checked)
        visit(ExtentOf(block), static_cast<std::uint32_t>((slot - slots.begin) / kWord));
    }
  }
}

void AddGnuDeque(Range object, Range map, const BlockTable& table, MemoryReader& reader,
                 MappedVector<Buffer>& buffers) {
  GnuDeque deque{};
  if (!reader.Read(object.begin, deque) || deque.start.map_slot > deque.finish.map_slot) return;
  for (const GnuDeque::Iterator& end : {deque.start, deque.finish}) {
    Address buffer = 0;
    if (!map.Contains(end.map_slot) || !reader.Read(end.map_slot, buffer) ||
        buffer != end.buffer.begin || !end.buffer.Contains(end.element)) {
      return;
    }
  }
  ForEachDequeBuffer({deque.start.map_slot, deque.finish.map_slot + kWord}, table, reader,
                     [&](Range storage, std::uint32_t index) {
                       Range counted = storage;
                       if (index == 0) counted.begin = deque.start.element;
                       if (storage.Contains(deque.finish.element))
                         counted.end = deque.finish.element;
                       buffers.Append({storage, object, Container::kDeque, false, index, counted});
                     });
}

void AddLlvmDeque(Range object, const BlockTable& table, MemoryReader& reader,
                  MappedVector<Buffer>& buffers) {
  LlvmDeque deque{};
  if (!reader.Read(object.begin, deque)) return;
  const Range counted{deque.start, deque.start + deque.size};
  ForEachDequeBuffer(deque.map_slots, table, reader, [&](Range storage, std::uint32_t index) {
    buffers.Append({storage, object, Container::kDeque, true, index, counted});
  });
}

std::uint8_t ByteAt(Address address, MemoryReader& reader) {
  std::uint8_t byte = 0;
  reader.Read(address, byte);
  return byte;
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

constexpr std::array<MockNode, 6> kMockNodes{{
    {176, {32, 40}, MockNode::Kind::kState, 120},
    {136, {32, 40}, MockNode::Kind::kState, 104},
    {40, {32, 40}, MockNode::Kind::kMethod, 0},
    {24, {8, 16}, MockNode::Kind::kReaction, 16},
    {32, {8, 24}, MockNode::Kind::kReaction, 24},
    {48, {32, 40}, MockNode::Kind::kReaction, 40},
}};

}  // namespace

Range Buffer::Counted(std::size_t element_size) const {
  if (!is_numbered) return counted;
  if (counted.empty()) return {storage.begin, storage.begin};
  if (element_size == 0 || storage.size() % element_size != 0) return storage;
  const Range bytes{counted.begin * element_size, counted.end * element_size};
  const Address offset = index * storage.size();
  return {storage.begin + std::clamp(bytes.begin, offset, offset + storage.size()) - offset,
          storage.begin + std::clamp(bytes.end, offset, offset + storage.size()) - offset};
}

void AddBuffers(Address address, Address limit, const Block& block, const BlockTable& table,
                MemoryReader& reader, MappedVector<Buffer>& buffers) {
  std::array<Address, 3> words{};
  if (limit - address < sizeof(words) || !reader.ReadBeside(address, words)) return;
  const auto [begin, second, third] = words;
  const Range storage = ExtentOf(block);
  if (begin != storage.begin) return;
  if (second * kWord == block.size && limit - address >= sizeof(GnuDeque)) {
    AddGnuDeque({address, address + sizeof(GnuDeque)}, storage, table, reader, buffers);
  }
  if (!IsWithin(second, storage) || !IsWithin(third, {second, storage.end})) return;
  if (Address fourth = 0; limit - address >= sizeof(LlvmDeque) &&
                          reader.Read(address + sizeof(words), fourth) && fourth == storage.end) {
    const std::size_t before = buffers.size();
    AddLlvmDeque({address, address + sizeof(LlvmDeque)}, table, reader, buffers);
    if (buffers.size() != before) return;
  }
  if (third == storage.end) {
    buffers.Append({storage,
                    {address, address + sizeof(words)},
                    Container::kVector,
                    false,
                    0,
                    {begin, second}});
  }
}

FlatTable::FlatTable(Range block, MemoryReader& reader) {
  // Newer versions keep a word or two before the control bytes.
  for (const Address control : {block.begin, block.begin + kWord, block.begin + 2 * kWord}) {
    for (std::size_t capacity = 1; capacity * (kWord + 1) < block.size();
         capacity = 2 * capacity + 1) {
      if (Fits(block, control, capacity, reader)) return;
    }
  }
}

// The layout is: control bytes, a sentinel, a copy of the first control bytes, and the slots.
bool FlatTable::Fits(Range block, Address control, std::size_t capacity, MemoryReader& reader) {
  constexpr std::size_t kGroup = 16;
  constexpr std::uint8_t kSentinel = 0xFF;
  constexpr std::uint8_t kEmpty = 0x80;
  const Address control_end = control + capacity + kGroup;
  if (control_end >= block.end || ByteAt(control + capacity, reader) != kSentinel) return false;
  for (std::size_t index = 0; index < kGroup - 1; ++index) {
    const std::uint8_t copy = ByteAt(control + capacity + 1 + index, reader);
    if (copy == kSentinel ||
        copy != (index < capacity ? ByteAt(control + index, reader) : kEmpty)) {
      return false;
    }
  }
  for (const std::size_t alignment : {kWord, 2 * kWord}) {
    const Range slots{AlignUp(control_end, alignment), block.end};
    if (slots.empty() || slots.size() % (capacity * kWord) != 0) continue;
    control_ = control;
    slots_ = slots;
    slot_size_ = slots.size() / capacity;
    return true;
  }
  return false;
}

bool FlatTable::IsEmptySlot(Address address, MemoryReader& reader) const {
  constexpr std::uint8_t kNotFull = 0x80;
  return slots_.Contains(address) &&
         (ByteAt(control_ + (address - slots_.begin) / slot_size_, reader) & kNotFull) != 0;
}

bool IsKeyOfMock(Range node, Address address, Address value, const Block& target,
                 MemoryReader& reader) {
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
  if (!reader.Read(value, start[0]) || LinkMapAt(start[0]) == nullptr) return false;
  if (layout->kind == MockNode::Kind::kMethod) {
    return reader.Read(value, start) && ExtentOf(target).Contains(start[1]);
  }
  constexpr std::uint32_t kLastReaction = 2;
  std::uint32_t reaction = 0;
  return reader.Read(node.begin + layout->detail, reaction) && reaction <= kLastReaction;
}

}  // namespace leakgate::runtime
