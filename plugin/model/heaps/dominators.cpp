// Lengauer and Tarjan's algorithm with path compression. Boost.Graph has it too, but recurses, and
// takes several times the size of the dump in memory.

#include "model/heaps/dominators.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <utility>

namespace leakgate::model {
namespace {

constexpr std::uint32_t kUnranked = UINT32_MAX;

using RankPair = std::pair<std::uint32_t, std::uint32_t>;

// Ranks are the order of a depth-first search.
struct SearchTree {
  Column rank_of;
  Column parent;
  std::deque<RankPair> other_references;  // Target and holder, for those outside the tree.
};

SearchTree SearchDepthFirst(Column next_target, Column targets) {
  SearchTree tree{Column(next_target.size(), kUnranked), {0}, {}};
  tree.rank_of[0] = 0;
  for (Column open{0}; !open.empty();) {
    const std::uint32_t holder = open.back();
    const std::uint32_t target = targets[next_target[holder]++];
    if (target == ObjectGraph::kEnd) {
      open.pop_back();
    } else if (tree.rank_of[target] == kUnranked) {
      tree.rank_of[target] = static_cast<std::uint32_t>(tree.parent.size());
      tree.parent.push_back(tree.rank_of[holder]);
      open.push_back(target);
    } else if (target != ObjectGraph::kNull && target != holder) {
      tree.other_references.emplace_back(tree.rank_of[target], tree.rank_of[holder]);
    }
  }
  return tree;
}

class DominatorSearch {
 public:
  explicit DominatorSearch(Column parent)
      : ancestor_(std::move(parent)), semi_(ancestor_), best_(ancestor_.size()) {
    std::iota(best_.begin(), best_.end(), 0);
  }

  Column Run(std::deque<RankPair> references) {
    std::sort(references.begin(), references.end());
    Column dominator = ancestor_;
    std::priority_queue<RankPair, std::deque<RankPair>> waiting;  // By semidominator.
    for (auto rank = static_cast<std::uint32_t>(ancestor_.size()); rank-- > 0;) {
      for (; !waiting.empty() && waiting.top().first == rank; waiting.pop()) {
        const std::uint32_t waiter = waiting.top().second;
        const std::uint32_t best = BestBelow(rank, waiter);
        dominator[waiter] = semi_[best] < rank ? best : rank;
      }
      for (; !references.empty() && references.back().first == rank; references.pop_back()) {
        const std::uint32_t holder = references.back().second;
        semi_[rank] =
            std::min(semi_[rank], holder < rank ? holder : semi_[BestBelow(rank, holder)]);
      }
      if (semi_[rank] != ancestor_[rank]) waiting.emplace(semi_[rank], rank);
    }
    for (std::size_t rank = 1; rank < dominator.size(); ++rank) {
      if (dominator[rank] != semi_[rank]) dominator[rank] = dominator[dominator[rank]];
    }
    return dominator;
  }

 private:
  // Of `node` and its ancestors with ranks above `limit`, the one with the least semidominator.
  std::uint32_t BestBelow(std::uint32_t limit, std::uint32_t node) {
    // The links are turned round on the way up, so that the way down needs no stack.
    std::uint32_t below = kUnranked;
    while (ancestor_[node] > limit)
      below = std::exchange(node, std::exchange(ancestor_[node], below));
    while (below != kUnranked) {
      if (semi_[best_[node]] < semi_[best_[below]]) best_[below] = best_[node];
      node = std::exchange(below, std::exchange(ancestor_[below], ancestor_[node]));
    }
    return best_[node];
  }

  Column ancestor_;
  Column semi_;
  Column best_;
};

}  // namespace

DominatorTree FindDominators(Column first_target, Column targets) {
  SearchTree search = SearchDepthFirst(std::move(first_target), std::move(targets));
  DominatorTree tree;
  tree.dominator =
      DominatorSearch(std::move(search.parent)).Run(std::move(search.other_references));
  tree.object.resize(tree.dominator.size());
  for (std::uint32_t object = 0; object < search.rank_of.size(); ++object) {
    if (search.rank_of[object] != kUnranked) tree.object[search.rank_of[object]] = object;
  }
  return tree;
}

}  // namespace leakgate::model
