#pragma once

#include <string>

#include "model/verdicts/baseline.hpp"
#include "model/verdicts/summary.hpp"

namespace leakgate::model {

struct Acceptance {
  // Applied to the causes that the old baseline did not accept. An empty string keeps the old
  // value.
  std::string reason;
  std::string expires;
  bool blocks_only = false;
};

// Moves the entry of each renamed cause to its new name, with its reason, date and caps.
Baseline FollowRenames(Baseline baseline, const Summary& summary);

// Accepts the findings as they are. The caps of tests that did not run stay.
Baseline Accept(Baseline baseline, const Summary& summary, const Acceptance& acceptance);

// Lowers the caps of the tests that ran to what they need, and removes the entries that need
// nothing. Whatever passed before still passes, and whatever failed still fails.
Baseline Tighten(Baseline baseline, const Summary& summary);

// How many of the scopes that the baseline knows are in no report.
std::size_t CountAbsentScopes(const Baseline& baseline, const Summary& summary);

// Forgets the scopes that are in no report, as after deleting or renaming tests.
Baseline Prune(Baseline baseline, const Summary& summary);

}  // namespace leakgate::model
