#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace leakgate::model {

// Which blocks point to which. Blocks are numbered from 0.
class PointerGraph {
 public:
  struct Pointer {
    std::uint32_t from;
    std::uint32_t to;
  };
  static constexpr std::uint32_t kNobody = ~std::uint32_t{0};

  // `pointers` must be ordered by `from`.
  PointerGraph(std::size_t blocks, const std::vector<Pointer>& pointers);

  // For each block, the first of `starts` that leads to it, or kNobody.
  [[nodiscard]] std::vector<std::uint32_t> Flood(const std::vector<std::uint32_t>& starts) const;

  // For each block, the direct leak that it is counted under. A block is a direct leak, and maps to
  // itself, if nothing points to it or if it is the oldest of a cycle that nothing else points
  // into. A block that several direct leaks lead to goes to the oldest of them.
  [[nodiscard]] std::vector<std::uint32_t> DirectLeaks(
      const std::vector<std::uint32_t>& oldest_first) const;

 private:
  // Where each block's targets start in `targets_`, plus the end.
  std::vector<std::size_t> first_target_;
  std::vector<std::uint32_t> targets_;
};

}  // namespace leakgate::model
