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

  // For each block, the direct leak that it is counted under. A direct leak owns itself: nothing
  // points to it, or it is the oldest of a cycle that nothing else points into. A block that
  // several lead to goes to the oldest.
  [[nodiscard]] std::vector<std::uint32_t> DirectLeaks(
      const std::vector<std::uint32_t>& oldest_first) const;

 private:
  std::vector<std::size_t> first_target_;  // Into `targets_`, for each block and for the end.
  std::vector<std::uint32_t> targets_;
};

}  // namespace leakgate::model
