// Blocks that point to each other at random, with distances that are worked out the slow way.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "model/stacks/pointer_graph.hpp"
#include "support/random_values.hpp"

namespace leakgate::support {

constexpr std::uint32_t kBlocks = 24;
constexpr int kUnreachable = 1000;

struct Graph {
  Graph() {
    for (auto& row : distance) row.fill(kUnreachable);
    const std::uint32_t most_pointers = 2 + Below(3);
    for (std::uint32_t from = 0; from < kBlocks; ++from) {
      for (std::uint32_t count = Below(most_pointers); count != 0; --count) {
        pointers.push_back({from, Below(kBlocks)});
        distance[from][pointers.back().to] = 1;
      }
      distance[from][from] = 0;
    }
    for (std::uint32_t via = 0; via < kBlocks; ++via) {
      for (auto& row : distance) {
        for (std::uint32_t to = 0; to < kBlocks; ++to) {
          row[to] = std::min(row[to], row[via] + distance[via][to]);
        }
      }
    }
  }

  [[nodiscard]] bool Leads(std::uint32_t from, std::uint32_t to) const {
    return distance[from][to] < kUnreachable;
  }

  std::vector<model::PointerGraph::Pointer> pointers;
  std::array<std::array<int, kBlocks>, kBlocks> distance{};
};

}  // namespace leakgate::support
