// Each function takes a summary of reports that were merged against the same baseline.
#pragma once

#include <set>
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

// Replaces the caps of short entries by entries for the whole causes that passed under them, with
// the same reasons and dates. A short entry stays for the tests that did not run.
Baseline Migrate(Baseline baseline, const Summary& summary);

// The builds that have caps for tests that ran only in other builds. No update lowers those caps.
std::set<std::string> BuildsLeftAlone(const Baseline& baseline, const Summary& summary);

// Lets any build lower those caps.
Baseline ForgetAbsentBuilds(Baseline baseline, const Summary& summary);

// How many of the scopes that the baseline knows are in no report.
std::size_t CountAbsentScopes(const Baseline& baseline, const Summary& summary);

// Forgets the scopes that are in no report, as after deleting or renaming tests.
Baseline Prune(Baseline baseline, const Summary& summary);

}  // namespace leakgate::model
