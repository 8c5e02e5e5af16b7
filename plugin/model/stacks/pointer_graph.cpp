#include "model/stacks/pointer_graph.hpp"

#include <numeric>

namespace leakgate::model {

PointerGraph::PointerGraph(std::size_t blocks, const std::vector<Pointer>& pointers)
    : first_target_(blocks + 1) {
  targets_.reserve(pointers.size());
  for (const Pointer& pointer : pointers) {
    ++first_target_[pointer.from + 1];
    targets_.push_back(pointer.to);
  }
  std::partial_sum(first_target_.begin(), first_target_.end(), first_target_.begin());
}

std::vector<std::uint32_t> PointerGraph::Flood(const std::vector<std::uint32_t>& starts) const {
  std::vector<std::uint32_t> reached_from(first_target_.size() - 1, kNobody);
  std::vector<std::uint32_t> pending;
  for (const std::uint32_t start : starts) {
    const auto reach = [&](std::uint32_t block) {
      if (reached_from[block] != kNobody) return;
      reached_from[block] = start;
      pending.push_back(block);
    };
    reach(start);
    while (!pending.empty()) {
      const std::uint32_t block = pending.back();
      pending.pop_back();
      for (std::size_t at = first_target_[block]; at < first_target_[block + 1]; ++at) {
        reach(targets_[at]);
      }
    }
  }
  return reached_from;
}

std::vector<std::uint32_t> PointerGraph::DirectLeaks(
    const std::vector<std::uint32_t>& oldest_first) const {
  // The starts that no earlier start leads to, in reverse order.
  const auto unreached_reversed = [this](const std::vector<std::uint32_t>& starts) {
    const std::vector<std::uint32_t> reached_from = Flood(starts);
    std::vector<std::uint32_t> unreached;
    for (auto start = starts.rbegin(); start != starts.rend(); ++start) {
      if (reached_from[*start] == *start) unreached.push_back(*start);
    }
    return unreached;
  };
  // The first pass drops blocks that an older block leads to. The second drops those that a younger
  // remaining block leads to. The rest are the direct leaks.
  return Flood(unreached_reversed(unreached_reversed(oldest_first)));
}

}  // namespace leakgate::model
