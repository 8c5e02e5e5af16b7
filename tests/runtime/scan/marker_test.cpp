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
      slots_[index][used[index]] = other.begin + other.size + 1;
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
    return (block.begin + Below(static_cast<std::uint32_t>(block.size + 1))) | Address{Below(3)}
                                                                                   << 56;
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
    MappedVector<Root> roots;
    roots.Append({Root::Kind::kGlobals, RangeOf(root)});
    const DeadRanges dead;
    MappedVector<HolderLink> links;
    {
      Marker marker(Heap::table, reader, roots, dead, nullptr);
      marker.MarkFromRoot(0);
      RC_ASSERT(!marker.FloodFill({}));
      for (std::uint32_t index = 0; index < kBlocks; ++index) {
        RC_ASSERT(Heap::table.IsMarked(heap[index].begin) == graph.Leads(start, index));
      }
      for (std::size_t index = 0; index < marker.marked_blocks(); ++index) {
        links.Append(marker.LinkTo(index));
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
    MappedVector<Root> roots;
    roots.Append({Root::Kind::kGlobals, RangeOf(root)});
    const DeadRanges dead;
    Marker marker(Heap::table, reader, roots, dead, nullptr);
    marker.MarkFromRoot(0);
    RC_ASSERT(marker.FloodFill(wanted) == graph.Leads(0, target));
    for (std::uint32_t index = 0; index < kBlocks; ++index) {
      if (graph.distance[0][index] > graph.distance[0][target]) {
        RC_ASSERT(!Heap::table.IsMarked(heap[index].begin));
      }
    }
  }));
}

TEST(DeadRanges, HoldExactlyTheAddedWords) {
  EXPECT_TRUE(rc::check([] {
    constexpr std::uint32_t kSpan = 20'000;
    DeadRanges dead;
    std::vector<bool> is_dead(kSpan);
    for (std::uint32_t count = Below(12); count != 0; --count) {
      const Address begin = Below(kSpan);
      const Range range =
          Range{begin, begin + Below(Below(2) == 0 ? 16 : 6000)}.ClippedTo({0, kSpan});
      dead.Add(range, "a test");
      for (Address at = range.begin; at < range.end; ++at) is_dead[at] = true;
    }
    dead.Sort();
    std::vector<bool> is_found(kSpan);
    for (Address at = 0; at < kSpan; ++at) is_found[at] = dead.Find(at) != nullptr;
    RC_ASSERT(is_found == is_dead);
  }));
}

}  // namespace
}  // namespace leakgate::runtime
