#include "runtime/scan/marker.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "support/random_graph.hpp"

namespace leakgate::runtime {
namespace {

using support::Below;
using support::Graph;
using support::kBlocks;

// The graph in real memory, with interior and tagged pointers, and near misses that must not count.
class Heap {
 public:
  explicit Heap(const Graph& graph) : slots_(kBlocks) {
    for (std::uint32_t index = 0; index < kBlocks; ++index) {
      blocks_.push_back({AddressOf(&slots_[index]), 8 * (6 + std::size_t{Below(150)}), 0, 1});
      table.Insert(blocks_.back());
    }
    std::vector<std::size_t> used(kBlocks);
    for (const auto& [from, to] : graph.pointers) slots_[from][used[from]++] = PointerInto(to);
    for (std::uint32_t index = 0; index < kBlocks; ++index) {
      const Block& other = blocks_[Below(kBlocks)];
      slots_[index][used[index]] = other.begin + other.size;
      slots_[index][blocks_[index].size / 8] = other.begin;
    }
    map.Read();
  }
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap() {
    for (const Block& block : blocks_) table.Erase(block.begin);
  }

  const Block& operator[](std::uint32_t index) const { return blocks_[index]; }

  [[nodiscard]] Address PointerInto(std::uint32_t index) const {
    const Block& block = blocks_[index];
    return (block.begin + Below(static_cast<std::uint32_t>(block.size))) | Address{Below(3)} << 56;
  }

  static inline BlockTable table;
  MemoryMap map;

 private:
  std::vector<std::array<Address, 256>> slots_;
  std::vector<Block> blocks_;
};

TEST(Marker, MarksExactlyWhatIsReachableByTheShortestChains) {
  EXPECT_TRUE(rc::check([] {
    const Graph graph;
    const Heap heap(graph);
    const std::uint32_t start = Below(kBlocks);
    const Address root = heap.PointerInto(start);
    MemoryReader reader(heap.map, Below(4) == 0);
    PointerFinder finder(Heap::table, reader);
    MappedVector<HolderLink> links;
    {
      Marker marker(Heap::table, finder, &links);
      marker.MarkFrom({Root::Kind::kGlobals, RangeOf(root)}, 0);
      RC_ASSERT(!marker.FloodFill({}));
      for (std::uint32_t index = 0; index < kBlocks; ++index) {
        RC_ASSERT(Heap::table.IsMarked(heap[index].begin) == graph.Leads(start, index));
      }
    }
    for (std::uint32_t index = 0; index < kBlocks; ++index) {
      RC_ASSERT(!Heap::table.IsMarked(heap[index].begin));
      const HolderLink* link = std::find_if(
          links.begin(), links.end(),
          [&](const HolderLink& each) { return each.block.begin == heap[index].begin; });
      if (link == links.end()) continue;
      int steps = 0;
      for (; !link->from_root; link = &links[link->holder]) ++steps;
      RC_ASSERT(steps == graph.distance[start][index]);
    }
  }));
}

TEST(Marker, StopsOnceTheWantedBlockIsMarked) {
  EXPECT_TRUE(rc::check([] {
    const Graph graph;
    const Heap heap(graph);
    const Address root = heap.PointerInto(0);
    const std::uint32_t target = Below(kBlocks);
    MappedVector<Block> wanted;
    wanted.Append(heap[target]);
    MemoryReader reader(heap.map, false);
    PointerFinder finder(Heap::table, reader);
    Marker marker(Heap::table, finder, nullptr);
    marker.MarkFrom({Root::Kind::kGlobals, RangeOf(root)}, 0);
    RC_ASSERT(marker.FloodFill(wanted) == graph.Leads(0, target));
    for (std::uint32_t index = 0; index < kBlocks; ++index) {
      if (graph.distance[0][index] > graph.distance[0][target]) {
        RC_ASSERT(!Heap::table.IsMarked(heap[index].begin));
      }
    }
  }));
}

}  // namespace
}  // namespace leakgate::runtime
