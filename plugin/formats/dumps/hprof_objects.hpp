#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/heaps/object_graph.hpp"

namespace leakgate::formats {

// Numbers the objects of a graph as their ids first occur. An id is an address, so a short sorted
// list for each page takes 7 bytes an object, where a hash table would take 16 or more.
class ObjectNumbers {
 public:
  explicit ObjectNumbers(model::ObjectGraph& graph) : graph_(graph) {}

  std::uint32_t Of(std::uint64_t id) {
    if (id == 0) return model::ObjectGraph::kNull;
    std::vector<Entry>& page = pages_[id >> kPageBits];
    const auto offset = static_cast<std::uint16_t>(id & ((1U << kPageBits) - 1));
    const auto found = std::partition_point(
        page.begin(), page.end(), [offset](const Entry& entry) { return entry.offset < offset; });
    if (found != page.end() && found->offset == offset) return found->number;
    const auto position = found - page.begin();
    if (page.size() == page.capacity()) page.reserve(page.size() + page.size() / 4 + 4);
    return page.insert(page.begin() + position, {offset, Add()})->number;
  }

  void Describe(std::uint32_t object, std::uint32_t type,
                const std::vector<std::uint32_t>& targets) {
    graph_.type_of[object] = type;
    graph_.first_target[object] = static_cast<std::uint32_t>(graph_.targets.size());
    graph_.targets.insert(graph_.targets.end(), targets.begin(), targets.end());
    graph_.targets.push_back(model::ObjectGraph::kEnd);
  }

  // A node that is no object. Paths start at it, with this step.
  std::uint32_t AddHolder(model::Frame step, const std::vector<std::uint32_t>& targets) {
    const std::uint32_t node = Add();
    Describe(node, static_cast<std::uint32_t>(graph_.types.size()), targets);
    graph_.types.push_back({"", 0, 0, {{std::move(step), true}}});
    return node;
  }

 private:
  std::uint32_t Add() {
    graph_.type_of.push_back(model::ObjectGraph::kAbsent);
    graph_.first_target.push_back(0);
    return static_cast<std::uint32_t>(graph_.type_of.size() - 1);
  }

  static constexpr unsigned kPageBits = 14;

  struct [[gnu::packed]] Entry {
    std::uint16_t offset;
    std::uint32_t number;
  };

  model::ObjectGraph& graph_;
  std::unordered_map<std::uint64_t, std::vector<Entry>> pages_;
};

}  // namespace leakgate::formats
