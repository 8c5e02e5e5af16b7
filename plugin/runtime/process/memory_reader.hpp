#pragma once

// The one way to read the program's memory. It cannot fault, although the program may unmap or
// protect any page, even one inside a block. Catching SIGSEGV is not an option, since a JVM needs
// that signal for itself, and the memory map does not show guard regions, protection keys or the
// end of a file. So the kernel decides:
// - While no other thread runs, a system call tries each page once. If it can be read, it is then
//   read in place.
// - Otherwise the kernel copies the memory. That also reaches the pages that the program has
//   locked away, whose pointers still count.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/base/file.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/base/pages.hpp"
#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/process/memory_map.hpp"
#include "runtime/process/touched_pages.hpp"

namespace leakgate::runtime {

// The start of a block that its owner is freeing, up to the first page that would fault. A page
// that the block shares with others is not the owner's to protect, and needs no system call.
Range ReadableStartOfBlock(Range block);

class MemoryReader {
 public:
  // `changing`: some other thread runs, and can unmap memory at any moment.
  MemoryReader(const MemoryMap& map, bool changing) : MemoryReader(&map, changing) {}
  // For use inside malloc. It opens no file that another thread could notice, and so may overlook
  // pages that are protected or on disk.
  explicit MemoryReader(bool changing) : MemoryReader(nullptr, changing) {}

  // Calls visit(extent, words) for each piece of `range` that can hold an aligned pointer. `visit`
  // may call Read, but not this function again.
  template <typename Visit>
  [[gnu::always_inline]] void ForEachPiece(Range range, Visit visit) {
    range = {AlignUp(range.begin, sizeof(Address)), AlignDown(range.end, sizeof(Address))};
    if (range.empty()) return;
    const bool is_at_hand = IsKnownToBeReadable(range);
    const bool is_large = Unlikely(!is_at_hand) && range.size() >= kSparseSize;
    if (is_large) range = touched_.InReach(range);
    while (!range.empty()) {
      const Piece piece = Likely(is_at_hand) ? Piece{range, PointerTo<const Address>(range.begin)}
                                             : NextPiece(range, is_large);
      visit(piece.extent, piece.words);
      range.begin = piece.extent.end;
    }
  }

  // The same, with visit(address, value) for each word.
  template <typename Visit>
  [[gnu::always_inline]] void ForEachWord(Range range, Visit visit) {
    ForEachPiece(
        range, [&visit](Range extent, const Address* words) __attribute__((always_inline)) {
          for (Address at = extent.begin; at != extent.end; at += sizeof(Address))
            visit(at, *words++);
        });
  }

  // False if the value cannot be read.
  template <typename T>
  bool Read(Address address, T& value) {
    if (!IsKnownToBeReadable({address, address + sizeof(T)})) {
      return Copy({address, address + sizeof(T)}, &value);
    }
    value = Load<T>(address);
    return true;
  }
  bool Copy(Range range, void* to);

  // Says that the ranges in `area` will be read in order, so that one copy may serve many.
  void ReadAheadIn(Range area) { read_ahead_ = area; }

  // Whether the system has refused every way to copy memory that was needed.
  [[nodiscard]] bool was_refused() const { return was_refused_; }

 private:
  // From this size on, untouched pages are looked for and skipped.
  static constexpr std::size_t kSparseSize = 16 << 10;
  static constexpr std::size_t kGroupSize = 64 * kLeastPage;

  struct Piece {
    Range extent;
    const Address* words;
  };
  struct PageGroup {
    Address number;
    std::uint64_t readable;  // One bit for each page.
  };
  static constexpr std::size_t kGroups = kScratchBytes / sizeof(PageGroup);

  MemoryReader(const MemoryMap* map, bool changing);

  [[nodiscard, gnu::always_inline]] bool IsKnownToBeReadable(Address address) const {
    const PageGroup& group = groups_[address / kGroupSize % kGroups];
    return group.number == address / kGroupSize &&
           (group.readable >> address / kLeastPage % 64 & 1) != 0;
  }
  [[nodiscard, gnu::always_inline]] bool IsKnownToBeReadable(Range range) const {
    return !changing_ && range.size() <= kLeastPage && IsKnownToBeReadable(range.begin) &&
           IsKnownToBeReadable(range.end - 1);
  }
  Range ReadableStart(Range range);
  // The first part of `range` that is worth reading. It can be empty, but ends past range.begin.
  Piece NextPiece(Range range, bool skips_untouched);
  // Gives the bytes copied, which end at the first page that not even the kernel can read.
  std::size_t CopyThroughKernel(Range range, void* to);

  const MemoryMap* map_;
  bool changing_;
  bool was_refused_ = false;
  TouchedPages touched_;
  Range touched_run_;
  MappedVector<PageGroup> groups_;
  Range read_ahead_;
  Range copied_;  // What `window_` holds.
  MappedVector<Address> window_;
  std::optional<ScopedFile> memory_file_;
};

}  // namespace leakgate::runtime
