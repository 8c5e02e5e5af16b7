#include "model/verdicts/verdict.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "model/stacks/fingerprint.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

std::vector<JudgedFinding> MergeEqualStacks(const std::vector<Finding>& findings) {
  std::vector<JudgedFinding> groups;
  groups.reserve(findings.size());
  std::unordered_map<std::string, std::size_t> index_of;
  for (Finding finding : findings) {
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

// One site can lose its blocks in several ways, such as by an exception and by a return.
void AbsorbClues(const Explanation& other, Explanation& group) {
  constexpr std::size_t kMostClues = 8;
  const auto is_new = [&group](const Clue& clue) {
    return std::none_of(group.clues.begin(), group.clues.end(), [&clue](const Clue& known) {
      return known.description == clue.description;
    });
  };
  std::vector<Clue> fresh;
  std::copy_if(other.clues.begin(), other.clues.end(), std::back_inserter(fresh), is_new);
  if (fresh.empty() || group.clues.size() + fresh.size() > kMostClues) return;
  group.clues.insert(group.clues.end(), fresh.begin(), fresh.end());
  group.member += other.member;
  if (!Contains(group.advice, other.advice))
    group.advice += (group.advice.empty() ? "" : "\n") + other.advice;
}

// From one scope, a rename is only a guess: an entry that nothing here reached has the same size.
void GuessRenames(const BaselineIndex& index, const ScopeId& scope, Verdict& verdict) {
  const auto is_new = [](const JudgedFinding& group) {
    return Fails(group.standing) && group.match.entry.empty();
  };
  if (std::none_of(verdict.groups.begin(), verdict.groups.end(), is_new)) return;
  std::set<std::string> reached = verdict.stand_ins;
  for (const JudgedFinding& group : verdict.groups)
    reached.insert({group.finding.fingerprint, group.match.entry});
  std::map<std::tuple<Kind, std::uint64_t, std::uint64_t>, EntryRef> by_size;
  for (const EntryRef entry : index.CappedFor(scope.label)) {
    const std::optional<Cap> cap = CapByName(entry->second, scope);
    if (cap && reached.count(entry->first) == 0)
      by_size.try_emplace({entry->second.kind, cap->amount.blocks, cap->amount.bytes}, entry);
  }
  for (JudgedFinding& group : verdict.groups) {
    for (const std::uint64_t bytes : {kAnyBytes, group.cause_total.bytes}) {
      const auto old = by_size.find({group.finding.kind, group.cause_total.blocks, bytes});
      if (is_new(group) && old != by_size.end()) group.former_names = old->second->second.frames;
    }
  }
}

void ApplyBaseline(const BaselineIndex& index, const ScopeId& scope, const std::string& build,
                   Verdict& verdict) {
  std::vector<Charge> charges;
  std::map<std::string, std::size_t> charge_of;
  for (const JudgedFinding& group : verdict.groups) {
    if (Fails(group.standing) &&
        charge_of.emplace(group.finding.fingerprint, charges.size()).second)
      charges.push_back({&group.finding, group.cause_total, {}});
  }
  verdict.stand_ins = MatchCharges(index, scope, build, charges);
  for (JudgedFinding& group : verdict.groups) {
    if (!Fails(group.standing)) continue;
    const Match& match = group.match = charges[charge_of[group.finding.fingerprint]].match;
    group.was_clean = !match.entry.empty() && !match.allowance.cap;
    if (!match.allowance.cap) continue;
    const BaselineEntry& entry = index.Find(match.entry)->second;
    group.expires = entry.expires;
    if (HasExpired(entry, index.baseline().today)) {
      group.standing = Standing::kExpired;
    } else {
      group.standing =
          Allows(match.allowance, match.charged) ? Standing::kAccepted : Standing::kGrown;
    }
  }
  GuessRenames(index, scope, verdict);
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
  group.cycle_fingerprints.insert(other.cycle_fingerprints.begin(), other.cycle_fingerprints.end());
  AbsorbClues(other.explanation, group.explanation);
  if (group.holders.empty()) group.holders = other.holders;
}

std::string_view StandingName(Standing standing) {
  constexpr std::array<std::string_view, 8> kNames = {"new",    "renamed",  "grown",     "expired",
                                                      "unseen", "accepted", "tolerated", "noted"};
  return kNames[static_cast<std::size_t>(standing)];
}

Verdict Judge(const ScopeResult& scope, const BaselineIndex* baseline, const ProcessInfo& process) {
  Verdict verdict;
  verdict.groups = MergeEqualStacks(scope.findings);
  for (JudgedFinding& group : verdict.groups) {
    group.standing = StandingBeforeBaseline(group.finding, scope);
  }
  // Apply the threshold before the baseline, so that a baseline never fails a test that passes
  // without one.
  ApplyThreshold(scope.limits.threshold, verdict.groups);
  TotalCauses(verdict.groups);
  if (baseline != nullptr && !verdict.groups.empty() && scope.kind != ScopeKind::kStatement) {
    ApplyBaseline(*baseline, IdOf(scope, process), process.build, verdict);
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
