#include "runtime/unwind/stack_depot.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <map>
#include <memory>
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

TEST(StackDepot, ForgetsProvisionalStacksAndNoOthers) {
  EXPECT_TRUE(rc::check([] {
    const auto depot = std::make_unique<StackDepot>();
    std::map<std::pair<StackId, FrameKey>, StackId> kept;
    for (auto round = Between(1, 12); round != 0; --round) {
      depot->BeginProvisional();
      auto known = kept;
      for (auto step = Between(0, 60); step != 0; --step) {
        const auto caller = Between<StackId>(0, std::min<StackId>(depot->last(), 6) + 1);
        const std::pair frame{Between(0, 2) == 0 ? caller : depot->last(),
                              Between<FrameKey>(1, 30)};
        const StackId expected = known.emplace(frame, known.size() + 1).first->second;
        RC_ASSERT(depot->Extend(frame.first, frame.second) == expected);
      }
      const auto wanted = Between<StackId>(0, depot->last() + 1);
      depot->Keep(wanted);
      if (wanted > kept.size()) kept = known;
      depot->DropProvisional();

      RC_ASSERT(depot->last() == kept.size());
      for (const auto& [frame, id] : known) {
        if (frame.first > depot->last()) continue;
        RC_ASSERT(depot->Find(frame.first, frame.second) ==
                  (id <= kept.size() ? id : StackDepot::kUnknown));
      }
    }
  }));
}

}  // namespace
}  // namespace leakgate::runtime
