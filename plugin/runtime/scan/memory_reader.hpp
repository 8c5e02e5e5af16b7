#pragma once

#include <cstdint>
#include <optional>

#include "runtime/base/file.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/base/pages.hpp"
#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/process/memory_map.hpp"

namespace leakgate::runtime {

// Copies up to the first page that cannot be read. Gives the bytes, or a negative error number.
long ReadThroughKernel(Range from, void* to);

// Reads the program's memory without ever faulting. Catching SIGSEGV is not an option, since a JVM
// needs that signal for itself.
class MemoryReader {
 public:
  // `changing`: some thread still runs and can unmap memory, so the kernel does the reading.
  MemoryReader(const MemoryMap& map, bool changing) : map_(map), changing_(changing) {}

  [[nodiscard]] const MemoryMap& map() const { return map_; }

  // Calls visit(address, value) for each aligned word of `range` that can hold a pointer.
  template <typename Visit>
  [[gnu::always_inline]] void ForEachWord(Range range, Visit visit) {
    range = {AlignUp(range.begin, sizeof(Address)), AlignDown(range.end, sizeof(Address))};
    if (range.empty()) return;
    const bool direct =
        range.begin >= last_.begin && range.end <= last_.end && range.size() < kLeastPage;
    for (Address at = range.begin; at < range.end;) {
      const Piece piece =
          Likely(direct) ? Piece{range, PointerTo<const Address>(at)} : NextPiece({at, range.end});
      for (std::size_t index = 0; index < piece.extent.size() / sizeof(Address); ++index) {
        visit(piece.extent.begin + index * sizeof(Address), piece.words[index]);
      }
      at = piece.extent.end;
    }
  }

  // False if the value cannot be read.
  template <typename T>
  bool Read(Address address, T& value) {
    const Range range{address, address + sizeof(T)};
    if (!last_.Contains(range.begin) || !last_.Contains(range.end)) {
      return CopyIfReadable(range, &value);
    }
    value = Load<T>(address);
    return true;
  }

  // A faster Read, for an address that ForEachWord has just visited, so that its page is readable.
  template <typename T>
  bool ReadBeside(Address address, T& value) {
    if (changing_ || address % kLeastPage + sizeof(T) > kLeastPage) return Read(address, value);
    value = Load<T>(address);
    return true;
  }

 private:
  // From this size on, untouched pages are looked for and skipped.
  static constexpr std::size_t kSparseSize = 16 << 10;

  struct Piece {
    Range extent;
    const Address* words;
  };

  bool CopyIfReadable(Range range, void* to);
  // The first part of `range` that is worth reading; empty, at the range's end, if there is none.
  Piece NextPiece(Range range);
  Range FirstTouchedRun(Range range);
  bool IsTouched(Address page, Address end);
  void DescribePages(Address first, std::size_t count);

  const MemoryMap& map_;
  bool changing_;
  Range last_;  // The anonymous mapping that was read last: most blocks lie in the same one.
  std::optional<ScopedFile> page_map_;
  Range described_pages_;
  MappedVector<std::uint64_t> page_entries_;
  MappedVector<Address> copy_;
};

}  // namespace leakgate::runtime
