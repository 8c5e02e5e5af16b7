#pragma once

// The scan's shortcut. A test that adds an entry to a large, old structure would make each scan
// flood most of the heap. So long scans remember which holder led to each block, and the next scan
// first tries only the paths that are likely to lead to its suspects: those to the blocks that the
// suspects point to, such as a tree node's parent, and those to earlier tests' suspects.
//
// The paths are only hints. The marker still follows real pointers from real roots, so whatever it
// reaches is reachable. If it does not reach every suspect, a full search follows.

#include <cstddef>
#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"
#include "runtime/process/memory_reader.hpp"

namespace leakgate::runtime {

class Marker;

// Use all of this only while holding LockName::kScan.
class LikelyPaths {
 public:
  static bool AreWorthTrying(const MappedVector<Block>& suspects);
  LikelyPaths(const MappedVector<Block>& suspects, MemoryReader& reader);

  // Adds the paths to the small blocks that point to suspects. Finding those takes one pass over
  // the heap, in order. False, and no pass, unless a full search would cost much more.
  bool AddHolders(const MappedVector<Block>& suspects, MemoryReader& reader);

  // Whether `address` may be near the start of a block on a path.
  [[nodiscard, gnu::always_inline]] bool Has(Address address) const {
    return (bits_[address / kUnit / 64 % kWords] >> address / kUnit % 64 & 1) != 0;
  }

  // Call it after a search that has reached all of `suspects`, with whether the paths were tried
  // in this scan and whether they sufficed.
  enum class Trial : std::uint8_t { kNone, kFailed, kSufficed };
  static void Learn(const Marker& marker, const MappedVector<Block>& suspects, Trial trial);

 private:
  static constexpr std::size_t kUnit = 16;
  static constexpr std::size_t kWords = kScratchBytes / sizeof(std::uint64_t);

  void AddPathTo(Address block);

  MappedVector<std::uint64_t> bits_;
};

}  // namespace leakgate::runtime
