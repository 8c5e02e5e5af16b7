// Marking and folding on random graphs, held against distances that are worked out the slow way.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "model/stacks/pointer_graph.hpp"
#include "runtime/scan/marker.hpp"

namespace leakgate::runtime {
namespace {

using model::PointerGraph;

constexpr std::uint32_t kBlocks = 24;
constexpr int kUnreachable = 1000;

std::uint32_t Below(std::uint32_t end) {
  return *rc::gen::resize(100, rc::gen::inRange<std::uint32_t>(0, end));
}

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

  std::vector<PointerGraph::Pointer> pointers;
  std::array<std::array<int, kBlocks>, kBlocks> distance{};
};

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

TEST(Ownership, EachBlockGoesToTheOldestDirectLeakThatLeadsToIt) {
  EXPECT_TRUE(rc::check([] {
    const Graph graph;
    std::vector<std::uint32_t> oldest_first(kBlocks);
    std::iota(oldest_first.begin(), oldest_first.end(), 0);
    for (std::uint32_t index = 1; index < kBlocks; ++index) {
      std::swap(oldest_first[index], oldest_first[Below(index + 1)]);
    }
    // Nothing leads to it from outside its cycle. Of a cycle, the search below meets the oldest.
    const auto is_direct = [&](std::uint32_t block) {
      return std::all_of(oldest_first.begin(), oldest_first.end(), [&](std::uint32_t other) {
        return !graph.Leads(other, block) || graph.Leads(block, other);
      });
    };
    const std::vector<std::uint32_t> owners =
        PointerGraph(kBlocks, graph.pointers).DirectLeaks(oldest_first);
    for (std::uint32_t block = 0; block < kBlocks; ++block) {
      RC_ASSERT(owners[block] ==
                *std::find_if(oldest_first.begin(), oldest_first.end(), [&](std::uint32_t owner) {
                  return is_direct(owner) && graph.Leads(owner, block);
                }));
    }
  }));
}

TEST(MemoryReader, SkipsWhatIsUnreadableUnmappedOrUntouched) {
  const std::size_t page = PageSize();
  const std::size_t size = 1000 * page;
  auto* memory = static_cast<char*>(
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(memory, size, MADV_NOHUGEPAGE);
  for (const std::size_t index : {0, 1, 3, 900}) memory[index * page] = 1;
  mprotect(memory + page, page, PROT_NONE);
  munmap(memory + 2 * page, page);
  MemoryMap map;
  ASSERT_TRUE(map.Read());

  for (const bool changing : {false, true}) {
    std::vector<std::size_t> written;
    std::size_t words = 0;
    MemoryReader(map, changing)
        .ForEachWord({AddressOf(memory), AddressOf(memory) + size}, [&](Address at, Address word) {
          ++words;
          if (word != 0) written.push_back((at - AddressOf(memory)) / page);
        });
    EXPECT_EQ(written, (std::vector<std::size_t>{0, 3, 900}));
    EXPECT_EQ(words, 3 * page / sizeof(Address));
  }
  munmap(memory, size);
}

}  // namespace
}  // namespace leakgate::runtime
