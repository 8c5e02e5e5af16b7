#include "runtime/unwind/stack_depot.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "support/random_values.hpp"

namespace leakgate::runtime {
namespace {

using support::Between;

TEST(StackDepot, ThreadsAgreeOnEveryStackWhileItGrows) {
  static StackDepot depot;
  constexpr FrameKey kCallSites = 150;
  const auto intern = [](std::vector<StackId>& ids) {
    for (FrameKey outer = 1; outer <= kCallSites; ++outer) {
      const StackId caller = depot.Extend(kEmptyStack, outer);
      for (FrameKey inner = 1; inner <= kCallSites; ++inner)
        ids.push_back(depot.Extend(caller, inner));
    }
  };
  std::vector<StackId> ours;
  std::vector<StackId> theirs;
  std::thread other(intern, std::ref(theirs));
  intern(ours);
  other.join();

  ASSERT_EQ(ours, theirs);
  for (std::size_t index = 0; index < ours.size(); ++index) {
    const StackNode& inner = depot[ours[index]];
    ASSERT_EQ(inner.key, index % kCallSites + 1);
    ASSERT_EQ(depot[inner.caller].key, index / kCallSites + 1);
    ASSERT_EQ(depot[inner.caller].caller, kEmptyStack);
  }
}

TEST(StackDepot, ACollectionRemovesExactlyTheStacksNotInUse) {
  EXPECT_TRUE(rc::check([] {
    const auto depot = std::make_unique<StackDepot>();
    using Frames = std::vector<FrameKey>;  // Outermost first.
    std::map<Frames, StackId> known;
    std::set<Frames> kept;
    const auto any = [&known] {
      return *std::next(known.begin(), Between<long>(0, static_cast<long>(known.size())));
    };
    const auto add_with_callers = [](Frames frames, std::set<Frames>& all) {
      for (; !frames.empty(); frames.pop_back()) all.insert(frames);
    };
    known[{}] = kEmptyStack;
    for (auto round = Between(1, 12); round != 0; --round) {
      for (auto step = Between(0, 60); step != 0; --step) {
        auto [frames, caller] = std::pair<Frames, StackId>(any());
        frames.push_back(Between<FrameKey>(1, 12));
        const StackId id = depot->Extend(caller, frames.back());
        RC_ASSERT(known.emplace(frames, id).first->second == id);
      }
      const auto [pinned, marked] = std::pair{any(), any()};
      depot->Keep(pinned.second);
      add_with_callers(pinned.first, kept);
      if (Between(0, 6) == 0) {
        depot->KeepAll();
        for (const auto& stack : known) add_with_callers(stack.first, kept);
      }
      depot->Mark(marked.second);
      std::set<Frames> left = kept;
      add_with_callers(marked.first, left);
      RC_ASSERT(depot->RemoveUnmarked() == left.size());

      for (auto stack = std::next(known.begin()); stack != known.end();) {
        StackId found = kEmptyStack;
        for (const FrameKey key : stack->first) found = depot->Find(found, key);
        const bool is_left = left.count(stack->first) != 0;
        RC_ASSERT(found == (is_left ? stack->second : StackDepot::kUnknown));
        stack = is_left ? std::next(stack) : known.erase(stack);
      }
    }
  }));
}

}  // namespace
}  // namespace leakgate::runtime
