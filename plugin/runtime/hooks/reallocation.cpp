#include "runtime/hooks/reallocation.hpp"

#include <algorithm>
#include <array>

#include "runtime/blocks/usable_size.hpp"
#include "runtime/hooks/allocation.hpp"
#include "runtime/process/heap_pages.hpp"

namespace leakgate::runtime {
namespace {

using std::size_t;

// Whether this looks like a buffer that realloc grows repeatedly. Moving it at every step would
// take quadratic time, so it stays in place while it fits its size class.
bool GrowsInSteps(const Block& block) {
  if (block.size < SmallHeap::kLeastSizeClass || block.has_altered_pages) return false;
  if (block.stack == kEmptyStack || IsJvmBlock(block)) return true;
  const EntryPoint entry = stack_depot[block.stack].entry();
  return entry == EntryPoint::kRealloc || entry == EntryPoint::kReallocarray;
}

bool FitsInPlace(const Block& block, size_t size) {
  if (size > LargeHeap::kLargestBlock) return false;
  if (small_heap.Contains(block.begin)) {
    return SmallHeap::SlotFor(size) == SmallHeap::SlotFor(block.size);
  }
  if (large_heap.Contains(block.begin)) {
    return LargeHeap::RoomFor(size) == LargeHeap::RoomFor(block.size);
  }
  const size_t room = UsableSize(block);
  return size < room && size >= room / 2;
}

size_t BytesInUse(const Block& block) { return block.uses_slack ? UsableSize(block) : block.size; }

// Fills zeroed memory by moving pages, or else by copying those that are not zero and releasing
// them. So, like glibc's realloc, it dirties no unused page and never holds two full copies.
void MoveLargeContents(Address to, Range from, bool may_move_pages) {
  constexpr size_t kPiece = 4096;
  static constexpr std::array<char, kPiece> kZeros{};
  for (Range part = from.ClippedTo({0, AlignUp(from.begin, LargeHeap::kSpan)});
       part.begin < from.end; part = from.ClippedTo({part.end, part.end + LargeHeap::kSpan})) {
    const Address target = to + (part.begin - from.begin);
    if (may_move_pages && part.size() == LargeHeap::kSpan &&
        MovePagesFromUnder(part, target) == Moved::kYes) {
      continue;
    }
    for (size_t offset = 0; offset < part.size(); offset += kPiece) {
      const size_t bytes = std::min(kPiece, part.size() - offset);
      if (std::memcmp(PointerTo(part.begin + offset), kZeros.data(), bytes) == 0) continue;
      std::memcpy(PointerTo(target + offset), PointerTo(part.begin + offset), bytes);
    }
    DropPages(part);
  }
}

// Null if there is no room for a second block.
void* Move(const Block& old, size_t size) {
  const size_t kept = std::min(BytesInUse(old), size);
  const bool is_large = kept >= LargeHeap::kSpan;
  // Our own heaps' size classes have room for the next steps. The next allocator's may not.
  const bool needs_room = settings.small_sizes.load() == 0 && GrowsInSteps(old) &&
                          size > old.size && size - old.size < old.size / 2;
  const size_t room = needs_room ? old.size + old.size / 2 : size;
  void* moved = nullptr;
  if (needs_room && !is_large) {
    moved = WithZeroFill(AllocateFromNext(room, next_allocator.malloc), size, kept);
  } else {
    moved = is_large ? AllocateZeroed(room) : Allocate(size);
  }
  if (moved == nullptr) return nullptr;
  if (!is_large) return std::memcpy(moved, PointerTo(old.begin), kept);
  MoveLargeContents(AddressOf(moved), {old.begin, old.begin + kept},
                    large_heap.Contains(old.begin) && large_heap.Contains(AddressOf(moved)) &&
                        !old.has_altered_pages);
  return moved;
}

// Uses the next allocator's realloc. A size of 0 is not padded, since some allocators free on it.
void* PassOn(const Block& old, size_t size) {
  const size_t kept = BytesInUse(old);
  block_table.Erase(old.begin);
  void* moved =
      next_allocator.realloc(PointerTo(old.begin), size == 0 ? 0 : next_allocator.RequestFor(size));
  if (moved == nullptr && size != 0) block_table.Insert(old);
  return WithZeroFill(moved, size, kept);
}

void* ResizeBlock(const Block& old, size_t size) {
  const bool is_own = IsInOwnHeap(old.begin);
  if (!is_own && (!settings.quarantine.load() || (size == 0 && !next_allocator.is_glibc()))) {
    return PassOn(old, size);
  }
  if (size != 0 && GrowsInSteps(old) && FitsInPlace(old, size)) {
    return WithZeroFill(PointerTo(old.begin), size, BytesInUse(old));
  }
  void* moved = size == 0 ? nullptr : Move(old, size);
  if (moved == nullptr && size != 0) return is_own ? nullptr : PassOn(old, size);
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
  if (!block_table.Find(AddressOf(memory), old) || !IsInOwnHeap(old.begin)) {
    ForgetBlock(memory);
    return next_allocator.realloc(memory, size);
  }
  void* moved = size == 0 ? nullptr : next_allocator.malloc(size);
  if (moved != nullptr) std::memcpy(moved, memory, std::min(UsableSize(old), size));
  if (moved != nullptr || size == 0) FreeBlock(memory);
  return moved;
}

}  // namespace leakgate::runtime
