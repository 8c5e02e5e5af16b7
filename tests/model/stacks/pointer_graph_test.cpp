#include "model/stacks/pointer_graph.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "support/random_graph.hpp"

namespace leakgate::model {
namespace {

using support::Below;
using support::Graph;
using support::kBlocks;

TEST(PointerGraph, EachBlockGoesToTheOldestDirectLeakThatLeadsToIt) {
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
    const std::vector<std::uint32_t> leaks =
        PointerGraph(kBlocks, graph.pointers).DirectLeaks(oldest_first);
    for (std::uint32_t block = 0; block < kBlocks; ++block) {
      RC_ASSERT(leaks[block] ==
                *std::find_if(oldest_first.begin(), oldest_first.end(), [&](std::uint32_t leak) {
                  return is_direct(leak) && graph.Leads(leak, block);
                }));
    }
  }));
}

}  // namespace
}  // namespace leakgate::model
