#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/profiles/measure.hpp"
#include "model/profiles/profile.hpp"

namespace leakgate::model {

// The difference `new_profile` less `old_profile`. Causes from reports are paired by fingerprint. A
// dump's stacks are paired by module and offset, which survive address randomisation, and the rest
// by function names, which survive a rebuild. Unchanged groups stay, so both totals remain right.
Profile Diff(Profile old_profile, Profile new_profile);

// For a sum of several dumps: merges the groups whose stacks have the same modules and offsets.
void CombineEqualStacks(Profile& profile);

// How much a cause from reports has changed in one test.
Change ChangeInTest(const Group& group, const std::string& test);

enum class Trend : std::uint8_t { kNew, kGrown, kShrunk, kFixed, kUnchanged };

Trend TrendOf(const Group& group, Measure measure);

// "new", "grown", "shrunk", "fixed", "unchanged"
std::string_view TrendName(Trend trend);

}  // namespace leakgate::model
