#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/values/finding.hpp"
#include "model/values/scope_result.hpp"
#include "model/verdicts/verdict.hpp"

namespace leakgate::model {

// One cause in one scope. If the scope ran more than once, this is its worst execution.
struct Occurrence {
  ScopeId scope;
  Standing standing = Standing::kNoted;
  Amount amount;
  Match match;
  Cap needed_cap;                 // What a baseline must accept for every execution to pass.
  std::vector<Finding> findings;  // One for each stack, largest first. Only with `keep_stacks`.
};

// One bug, however many tests reach it.
struct Cause {
  Kind kind = Kind::kLost;
  std::string fingerprint;
  std::vector<std::string> names;            // As CauseFrames gives them.
  Standing standing = Standing::kNoted;      // The most serious of its scopes'.
  Amount total;                              // The sum over its scopes.
  std::map<std::string, Occurrence> scopes;  // As in Summary::scopes.
  Finding example;  // The largest of its most serious findings, with the whole stack.
  std::string example_scope;
  std::vector<std::string> reproduce;  // The command that runs `example_scope`, if one is known.
  std::string reason;                  // From the baseline.
  std::string expires;
  // These scopes were clean, so they stand apart from those in which the baseline accepts the same
  // fingerprint.
  bool was_clean = false;
  std::vector<std::string> former_names;  // If it was renamed.
};

// What became of one scope, over all its executions.
struct ScopeRecord {
  ScopeKind kind = ScopeKind::kTest;
  CheckStatus status = CheckStatus::kSkipped;  // Inconclusive if any was, else checked if any was.
  std::string reason;
  bool fails = false;
};

// What the executions of one scope can prove to be absent.
struct Coverage {
  KindSet judged;        // The kinds that some complete execution was checked for.
  KindSet judged_later;  // The same for blocks lost later, which only a run of all tests can show.
  std::set<std::string> builds;  // Of the complete executions.
};

// A baseline entry whose tests all ran without leaking.
struct FixedCause {
  std::string fingerprint;
  BaselineEntry entry;
};

// Any number of reports, merged and judged.
struct Summary {
  bool strict = false;  // See MergeOptions.
  std::size_t reports = 0;
  std::size_t unreadable = 0;  // Inputs that gave no report. Each is among the doubts.
  std::vector<Cause> causes;   // Largest first.
  std::map<Standing, std::size_t> standings;  // How many causes have each.
  // By label, or by key where several programs have a scope of that label.
  std::map<std::string, ScopeRecord> scopes;
  std::map<std::string, Coverage> coverage;  // By ScopeId::key.
  // The entries that accept a cause from another build, each with the key of the scope.
  std::set<std::pair<std::string, std::string>> stand_ins;
  std::vector<FixedCause> fixed;
  std::vector<std::string> doubts;  // Messages that say why the reports cannot be trusted.
};

bool HasFailingCause(const Summary& summary);
// For a summary without doubts.
bool FailsGate(const Summary& summary);
std::size_t CountTests(const Summary& summary, CheckStatus status);

// Whether the scope ran in a way that would have shown a finding of this kind.
bool WasJudged(const Summary& summary, const std::string& key, Kind kind);

// The same, in the build that the cap is from. An optimiser can remove a leak, or make it smaller.
bool WasJudged(const Summary& summary, const std::string& key, Kind kind, const Cap& cap);

// The fingerprints of the entries that some finding was held against.
std::set<std::string> ReachedEntries(const Summary& summary);

// Turns each cap of format 1, which names no program, into one for each program that ran its scope.
Baseline WithPrograms(Baseline baseline, const Summary& summary);

}  // namespace leakgate::model
