#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "check/kinds/growth_tracker.hpp"

namespace leakgate::check {

// The kind `growing` under --gtest_repeat. It is judged in the last round, which is the one that
// GoogleTest's XML keeps.
class RepeatedGrowth {
 public:
  static constexpr int kFewestRounds = 3;

  // An endless run (a negative --gtest_repeat) is judged in its tenth round.
  static int RoundsJudged(int rounds) { return rounds < 0 ? 10 : rounds; }
  explicit RepeatedGrowth(int rounds);

  // Both throw Inconclusive.
  std::vector<model::Finding> ScopeClosed(Inspector& inspector, Scope& scope, const void* frame);
  // Finds growth that no single scope accounts for, such as a vector that many tests add to.
  std::vector<model::Finding> RoundEnded(Inspector& inspector, int round, const void* frame);

 private:
  int rounds_;
  std::map<std::string, GrowthTracker> by_scope_;
  GrowthTracker whole_run_{GrowthTracker::Filling::kIsGrowth};
  std::set<std::string> reported_;
};

}  // namespace leakgate::check
