#include "model/verdicts/verdict.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "model/stacks/fingerprint.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/verdicts/renames.hpp"

namespace leakgate::model {
namespace {

// Format 1 knew every library by its file name. An entry that does so must still match.
void FollowFileNamesOf(const Baseline& baseline, Finding& finding) {
  Stack by_name = finding.frames;
  bool differs = false;
  for (SharedFrame& frame : by_name) {
    if (frame->module_id.empty()) continue;
    frame.Edit().module_id.clear();
    differs = true;
  }
  if (differs && baseline.entries.count(Fingerprint(finding)) == 0 &&
      baseline.entries.count(Fingerprint(finding.kind, by_name)) != 0) {
    finding.frames = std::move(by_name);
  }
}

std::vector<JudgedFinding> MergeEqualStacks(const std::vector<Finding>& findings,
                                            const Baseline* baseline) {
  std::vector<JudgedFinding> groups;
  groups.reserve(findings.size());
  std::unordered_map<std::string, std::size_t> index_of;
  for (Finding finding : findings) {
    if (baseline != nullptr) FollowFileNamesOf(*baseline, finding);
    const std::string fingerprint = Fingerprint(finding);
    // Hashed, because a key is as long as the names of all its frames.
    const std::size_t stack = std::hash<std::string>()(UserStackKey(finding.frames));
    const auto [known, is_new] =
        index_of.emplace(fingerprint + std::to_string(stack), groups.size());
    if (is_new) {
      groups.emplace_back().finding = std::move(finding);
      groups.back().finding.fingerprint = fingerprint;
    } else {
      Absorb(finding, groups[known->second].finding);
    }
  }
  std::sort(groups.begin(), groups.end(),
            [](const JudgedFinding& left, const JudgedFinding& right) {
              return std::tie(right.finding.total.bytes, right.finding.total.blocks,
                              left.finding.fingerprint) < std::tie(left.finding.total.bytes,
                                                                   left.finding.total.blocks,
                                                                   right.finding.fingerprint);
            });
  return groups;
}

// A handle, such as a descriptor, has no size, so no byte limit tolerates it. A block of zero bytes
// fails only if the limit is zero.
bool FailsWithoutSize(const Finding& finding, std::uint64_t limit) {
  return finding.total.bytes == 0 && (!IsHeapKind(finding.kind) || limit == 0);
}

Standing StandingBeforeBaseline(const Finding& finding, const ScopeResult& scope) {
  if (scope.kind == ScopeKind::kStartup || scope.left_early ||
      scope.status == CheckStatus::kSkipped || !scope.limits.fail_on.Has(finding.kind)) {
    return Standing::kNoted;
  }
  const std::uint64_t limit = scope.limits.stack_threshold;
  return finding.total.bytes > limit || FailsWithoutSize(finding, limit) ? Standing::kNew
                                                                         : Standing::kTolerated;
}

std::uint64_t FailingBytes(const std::vector<JudgedFinding>& groups) {
  Amount failing;
  for (const JudgedFinding& group : groups) {
    if (Fails(group.standing)) failing += group.finding.total;
  }
  return failing.bytes;
}

// If the failing bytes are within the threshold, new groups that have a size are tolerated. A group
// over its baseline cap never is.
void ApplyThreshold(std::uint64_t threshold, std::vector<JudgedFinding>& groups) {
  if (FailingBytes(groups) > threshold) return;
  for (JudgedFinding& group : groups) {
    if (group.standing == Standing::kNew && !FailsWithoutSize(group.finding, threshold)) {
      group.standing = Standing::kTolerated;
    }
  }
}

void TotalCauses(std::vector<JudgedFinding>& groups) {
  std::map<std::string, Amount> totals;
  for (const JudgedFinding& group : groups) {
    if (Fails(group.standing)) totals[group.finding.fingerprint] += group.finding.total;
  }
  for (JudgedFinding& group : groups) group.cause_total = totals[group.finding.fingerprint];
}

void ApplyBaseline(const Baseline& baseline, const ScopeId& scope,
                   std::vector<JudgedFinding>& groups) {
  std::set<std::string> reached;
  for (const JudgedFinding& group : groups) reached.insert(group.finding.fingerprint);
  for (JudgedFinding& group : groups) {
    if (!Fails(group.standing)) continue;
    const auto entry = baseline.entries.find(group.finding.fingerprint);
    if (entry == baseline.entries.end()) {
      const BaselineEntry* old =
          GuessRename(baseline, scope, group.finding.kind, group.cause_total, reached);
      if (old != nullptr) group.former_names = old->frames;
      continue;
    }
    const auto [cap, is_unseen] = AllowanceFor(baseline, entry->second, scope);
    group.was_clean = !cap;
    if (!cap) continue;
    group.cap = cap;
    group.is_unseen = is_unseen;
    group.expires = entry->second.expires;
    if (HasExpired(entry->second, baseline.today)) {
      group.standing = Standing::kExpired;
    } else {
      group.standing = Exceeds(group.cause_total, *cap) ? Standing::kGrown : Standing::kAccepted;
    }
  }
}

}  // namespace

void Absorb(const Finding& other, Finding& group) {
  group.total += other.total;
  group.indirect += other.indirect;
  for (const std::string& note : other.notes) {
    if (std::find(group.notes.begin(), group.notes.end(), note) == group.notes.end()) {
      group.notes.push_back(note);
    }
  }
  group.thread_starters.insert(other.thread_starters.begin(), other.thread_starters.end());
  if (other.explanation.clues.size() > group.explanation.clues.size())
    group.explanation = other.explanation;
  if (group.holders.empty()) group.holders = other.holders;
}

std::string_view StandingName(Standing standing) {
  constexpr std::array<std::string_view, 8> kNames = {"new",    "renamed",  "grown",     "expired",
                                                      "unseen", "accepted", "tolerated", "noted"};
  return kNames[static_cast<std::size_t>(standing)];
}

Verdict Judge(const ScopeResult& scope, const Baseline* baseline, const ProcessInfo& process) {
  Verdict verdict;
  verdict.groups = MergeEqualStacks(scope.findings, baseline);
  for (JudgedFinding& group : verdict.groups) {
    group.standing = StandingBeforeBaseline(group.finding, scope);
  }
  // Apply the threshold before the baseline, so that a baseline never fails a test that passes
  // without one.
  ApplyThreshold(scope.limits.threshold, verdict.groups);
  TotalCauses(verdict.groups);
  if (baseline != nullptr && scope.kind != ScopeKind::kStatement) {
    ApplyBaseline(*baseline, IdOf(scope, process), verdict.groups);
    // Apply it again, because bytes that the baseline accepts do not use up the threshold.
    ApplyThreshold(scope.limits.threshold, verdict.groups);
  }
  for (const JudgedFinding& group : verdict.groups) {
    if (!Fails(group.standing)) continue;
    verdict.counted += group.finding.total;
    verdict.leaks = true;
  }
  verdict.fails = verdict.leaks || scope.status == CheckStatus::kInconclusive;
  return verdict;
}

}  // namespace leakgate::model
