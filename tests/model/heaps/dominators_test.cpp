#include "model/heaps/dominators.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <vector>

namespace leakgate::model {
namespace {

using Holders = std::vector<std::vector<std::uint32_t>>;

DominatorTree DominatorsOf(const Holders& holders) {
  Column first_target;
  Column targets;
  for (const std::vector<std::uint32_t>& held : holders) {
    first_target.push_back(static_cast<std::uint32_t>(targets.size()));
    targets.insert(targets.end(), held.begin(), held.end());
    targets.push_back(ObjectGraph::kEnd);
  }
  return FindDominators(first_target, targets);
}

std::set<std::uint32_t> ReachedWithout(const Holders& holders, std::uint32_t removed) {
  std::set<std::uint32_t> reached = {0};
  for (std::vector<std::uint32_t> open = {0}; !open.empty();) {
    const std::uint32_t holder = open.back();
    open.pop_back();
    for (const std::uint32_t target : holders[holder]) {
      if (target != removed && reached.insert(target).second) open.push_back(target);
    }
  }
  return reached;
}

TEST(Dominators, AnObjectRetainsExactlyWhatIsLostWithoutIt) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Holders holders(2 + random() % 30);
    for (std::size_t left = holders.size() * (2 + seed % 4) / 2; left > 0; --left) {
      holders[random() % holders.size()].push_back(
          static_cast<std::uint32_t>(random() % holders.size()));
    }
    holders[0].push_back(1);
    const DominatorTree tree = DominatorsOf(holders);
    for (std::uint32_t removed = 1; removed < holders.size(); ++removed) {
      std::set<std::uint32_t> kept;
      for (std::uint32_t rank = 0; rank < tree.object.size(); ++rank) {
        std::uint32_t above = rank;
        while (above != 0 && tree.object[above] != removed) above = tree.dominator[above];
        if (above == 0) kept.insert(tree.object[rank]);
      }
      ASSERT_EQ(kept, ReachedWithout(holders, removed)) << "seed " << seed;
    }
  }
}

TEST(Dominators, ALongListThatIsHeldAtBothEndsNeedsNoDeepStack) {
  constexpr std::uint32_t kLength = 100'000;
  Holders holders = {{1, kLength}};
  for (std::uint32_t node = 1; node <= kLength; ++node)
    holders.push_back({node == kLength ? 0 : node + 1, node - 1});
  EXPECT_TRUE(DominatorsOf(holders).dominator == Column(kLength + 1, 0));
}

}  // namespace
}  // namespace leakgate::model
