#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/values/finding.hpp"
#include "model/values/scope_result.hpp"
#include "model/verdicts/matching.hpp"

namespace leakgate::model {

// How a finding stands against the limits and the baseline. The most serious comes first.
enum class Standing : std::uint8_t {
  kNew,
  kRenamed,    // New, but with the tests and sizes of an entry that is fixed. Only in a Summary.
  kGrown,      // Over its cap in the baseline.
  kExpired,    // Its baseline entry has run out.
  kUnseen,     // In a test that the baseline has never seen. Only in a strict Summary.
  kAccepted,   // Within its cap.
  kTolerated,  // Within `threshold` or `stack_threshold`.
  kNoted,      // Of a kind that does not fail, from before `main`, or from a test that left early.
};

constexpr bool Fails(Standing standing) { return standing < Standing::kAccepted; }

// The enumerator's word, such as "new".
std::string_view StandingName(Standing standing);

// Counts `other` as part of `group`, which keeps its own stack.
void Absorb(const Finding& other, Finding& group);

struct JudgedFinding {
  Finding finding;  // With its fingerprint.
  Standing standing = Standing::kNew;
  Amount cause_total;  // Of this scope's findings that have the same cause and count.
  Match match;
  std::string expires;
  bool was_clean = false;  // The baseline accepts the cause, but knows that this scope lacked it.
  std::vector<std::string> former_names;  // The frames of the entry that it may be renamed from.
};

struct Verdict {
  // Largest first. Findings that differ only in trimmed frames are merged.
  std::vector<JudgedFinding> groups;
  Amount counted;      // Of the groups that fail: `leakgate_bytes` and `leakgate_blocks`.
  bool leaks = false;  // Some group fails.
  bool fails = false;  // It leaks, or the check was inconclusive.
  std::set<std::string> stand_ins;  // See MatchCharges.
};

// Judges a scope. The test run and the gate both use this function, so they agree. `baseline` may
// be null, and is ignored for an assertion's scope.
Verdict Judge(const ScopeResult& scope, const BaselineIndex* baseline = nullptr,
              const ProcessInfo& process = {});

}  // namespace leakgate::model
