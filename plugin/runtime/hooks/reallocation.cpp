#include "runtime/hooks/reallocation.hpp"

#include <algorithm>
#include <array>

#include "runtime/blocks/usable_size.hpp"
#include "runtime/hooks/allocation.hpp"

namespace leakgate::runtime {
namespace {

using std::size_t;

constexpr size_t kLarge = 1 << 20;

// Whether this looks like a large buffer that realloc grows repeatedly. Moving it at every step
// would take quadratic time, so it gets spare room and grows in place.
bool GrowsInSteps(const Block& block) {
  if (block.size <= SmallHeap::kLargestBlock) return false;
  if (block.stack == kEmptyStack || IsJvmBlock(block)) return true;
  const EntryPoint entry = stack_depot[block.stack].entry();
  return entry == EntryPoint::kRealloc || entry == EntryPoint::kReallocarray;
}

size_t BytesInUse(const Block& block) { return block.uses_slack ? UsableSize(block) : block.size; }

// Copies into zeroed memory, skipping pages of zeros and releasing the source as it goes. So, like
// the mremap in glibc's realloc, it dirties no unused page and never holds two full copies.
void MoveLargeContents(Address to, Range from) {
  constexpr size_t kPiece = 4096;
  static constexpr std::array<char, kPiece> kZeros{};
  for (Range part = from.ClippedTo({0, AlignUp(from.begin, kLarge)}); part.begin < from.end;
       part = from.ClippedTo({part.end, part.end + kLarge})) {
    for (Address at = part.begin; at < part.end; at += kPiece) {
      const size_t bytes = std::min(kPiece, part.end - at);
      if (std::memcmp(PointerTo(at), kZeros.data(), bytes) == 0) continue;
      std::memcpy(PointerTo(to + (at - from.begin)), PointerTo(at), bytes);
    }
    DropPages(part);
  }
}

// Null if there is no room for a second block.
void* Move(const Block& old, size_t size) {
  const size_t kept = std::min(BytesInUse(old), size);
  void* moved = nullptr;
  if (GrowsInSteps(old) && size > old.size && size - old.size < old.size / 2) {
    moved = AllocateFromNext(old.size + old.size / 2, next_allocator.malloc);
    if (moved != nullptr) ClearMemory({AddressOf(moved), AddressOf(moved) + size});
  } else if (kept >= kLarge) {
    moved =
        AllocateFromNext(size, [](size_t request) { return next_allocator.calloc(1, request); });
  } else {
    moved = Allocate(size);
  }
  if (moved == nullptr) return nullptr;
  if (kept >= kLarge) {
    MoveLargeContents(AddressOf(moved), {old.begin, old.begin + kept});
  } else {
    std::memcpy(moved, PointerTo(old.begin), kept);
  }
  return moved;
}

bool FitsInPlace(const Block& block, size_t size) {
  const size_t room = UsableSize(block);
  return size < room && size >= room / 2;
}

void* WithGrownPartCleared(void* memory, size_t kept, size_t size) {
  if (memory != nullptr && size > kept && ShouldZeroFill()) {
    ClearMemory({AddressOf(memory) + kept, AddressOf(memory) + size});
  }
  return memory;
}

// Uses the next allocator's realloc. A size of 0 is not padded, since some allocators free on it.
void* PassOn(const Block& old, size_t size) {
  const size_t kept = BytesInUse(old);
  block_table.Erase(old.begin);
  void* moved =
      next_allocator.realloc(PointerTo(old.begin), size == 0 ? 0 : next_allocator.RequestFor(size));
  if (moved == nullptr && size != 0) block_table.Insert(old);
  return WithGrownPartCleared(moved, kept, size);
}

void* ResizeBlock(const Block& old, size_t size) {
  const bool is_small = small_heap.Contains(old.begin);
  if (!is_small && (!settings.quarantine.load() || (size == 0 && !next_allocator.is_glibc()))) {
    return PassOn(old, size);
  }
  if (GrowsInSteps(old) && FitsInPlace(old, size)) {
    return WithGrownPartCleared(PointerTo(old.begin), BytesInUse(old), size);
  }
  void* moved = size == 0 ? nullptr : Move(old, size);
  if (moved == nullptr && size != 0) return is_small ? nullptr : PassOn(old, size);
  Retire(old);
  return moved;
}

}  // namespace

void* Resize(void* memory, size_t size) {
  Block old;
  if (!block_table.Find(AddressOf(memory), old)) {
    return next_allocator.realloc(memory, size == 0 ? 0 : next_allocator.RequestFor(size));
  }
  void* moved = ResizeBlock(old, size);
  if (IsAccounting() && (size == 0 || moved != nullptr)) AccountFree(old);
  return moved;
}

void* ResizeUntracked(void* memory, size_t size) {
  Block old;
  const bool is_known = block_table.Find(AddressOf(memory), old);
  if (!is_known || !small_heap.Contains(old.begin)) {
    if (is_known) block_table.Erase(old.begin);
    return next_allocator.realloc(memory, size);
  }
  void* moved = size == 0 ? nullptr : next_allocator.malloc(size);
  if (moved != nullptr) std::memcpy(moved, memory, std::min(UsableSize(old), size));
  if (moved != nullptr || size == 0) FreeSmall(old.begin);
  return moved;
}

}  // namespace leakgate::runtime
