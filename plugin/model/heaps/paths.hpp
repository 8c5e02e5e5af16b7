#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/heaps/object_graph.hpp"
#include "model/profiles/named_stacks.hpp"

namespace leakgate::model {

constexpr std::uint32_t kLongestPath = 60;

struct PairHash {
  std::size_t operator()(const std::pair<std::uint64_t, std::uint32_t>& pair) const noexcept {
    return pair.first * 0x9e3779b97f4a7c15 + pair.second;
  }
};
using PairNumbers =
    std::unordered_map<std::pair<std::uint64_t, std::uint32_t>, std::uint32_t, PairHash>;

// The fields by which objects are reached from a root, as a node in a tree. Path 0 is empty.
struct Path {
  std::uint32_t parent = 0;
  std::uint32_t frame = 0;  // Its last step.
  std::uint32_t length = 0;
};

// The objects of one type at the end of one path.
struct Place {
  std::uint32_t path = 0;
  std::uint32_t type = 0;
};

struct Placement {
  static constexpr std::uint32_t kUnreached = UINT32_MAX;

  std::vector<Path> paths;
  std::vector<Place> places;
  Column place_of;
};

// Finds each object's shortest path. It makes the roots the targets of object 0, and clears the
// references that do not count as holding. An unreached object's place has the path kUnreached.
Placement PlaceObjects(ObjectGraph& graph, NamedStacks& stacks);

}  // namespace leakgate::model
