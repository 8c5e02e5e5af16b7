#include "model/verdicts/merger.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "model/stacks/fingerprint.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"
#include "model/verdicts/renames.hpp"
#include "model/verdicts/reproduction.hpp"

namespace leakgate::model {
namespace {

bool IsWorse(Standing standing, const Amount& amount, Standing other_standing,
             const Amount& other) {
  return std::tie(standing, other.bytes, other.blocks) <
         std::tie(other_standing, amount.bytes, amount.blocks);
}

bool RunsEveryTest(const ProcessInfo& process) {
  return IsAnyOf(process.filter, {"", "*"}) && !process.shard;
}

KindSet JudgedKinds(const ScopeResult& scope, const ProcessInfo& process) {
  KindSet kinds;
  if (scope.status != CheckStatus::kChecked || scope.left_early) return kinds;
  const bool has_rounds = process.repeat < 0 || process.repeat >= kRoundsToJudgeGrowth;
  for (const Kind kind : kFindingKinds) {
    const bool needs_rounds = kind == Kind::kGrowing || kind == Kind::kJava;
    if (scope.limits.fail_on.Has(kind) && (has_rounds || !needs_rounds)) kinds.Add(kind);
  }
  return kinds;
}

// Whether a global environment failed. GoogleTest then skips every test, and CTest would take that
// for success.
bool FailedBeforeItsTests(const Report& report) {
  const auto has = [&report](auto predicate) {
    return std::any_of(report.scopes.begin(), report.scopes.end(), predicate);
  };
  return has([](const ScopeResult& scope) {
           return scope.kind == ScopeKind::kEnvironment && scope.left_early;
         }) &&
         !has([](const ScopeResult& scope) {
           return scope.kind == ScopeKind::kTest && scope.status != CheckStatus::kSkipped;
         });
}

// Lists the missing shards, counted from 1 as CI systems show them.
std::string ListMissing(const std::set<std::uint32_t>& seen, std::uint32_t total) {
  constexpr std::size_t kMostListed = 10;
  std::string list;
  std::size_t listed = 0;
  for (std::uint32_t index = 0; index < total; ++index) {
    if (seen.count(index) != 0) continue;
    if (listed++ == kMostListed) return list + " and more";
    list.append(list.empty() ? "" : ", ").append(std::to_string(index + 1));
  }
  return list;
}

}  // namespace

Merger::Merger(const MergeOptions& options) : options_(options) {
  if (options.baseline != nullptr) index_ = std::make_unique<BaselineIndex>(*options.baseline);
}

void Merger::Add(Report report) {
  ++summary_.reports;
  CheckProcess(report);
  for (ScopeResult& scope : report.scopes) {
    const std::string label = ScopeLabel(scope);
    if (scope.status == CheckStatus::kInconclusive) {
      AddDoubt(report.source + ": the check of " + label + " was inconclusive: " + scope.reason);
    }
    // `fail_on=none` leaves the verdict to the gate, so judge such a run by the default kinds.
    if (scope.limits.fail_on.empty()) scope.limits.fail_on = Limits().fail_on;

    Verdict verdict = Judge(scope, index_.get(), report.process);
    for (const std::string& entry : verdict.stand_ins)
      summary_.stand_ins.emplace(entry, IdOf(scope, report.process).key);
    for (JudgedFinding& group : verdict.groups) {
      if (options_.strict && group.match.allowance.is_unseen &&
          group.standing == Standing::kAccepted) {
        group.standing = Standing::kUnseen;
        verdict.fails = true;
      }
    }
    RecordScope(scope, report.process, verdict.fails);
    std::map<std::string, std::vector<JudgedFinding*>> by_cause;
    for (JudgedFinding& group : verdict.groups)
      by_cause[group.finding.fingerprint].push_back(&group);
    for (const auto& [fingerprint, groups] : by_cause) AddGroups(groups, scope, report.process);
  }
}

void Merger::AddUnreadable(std::string message) {
  ++summary_.unreadable;
  AddDoubt(std::move(message));
}

void Merger::CheckProcess(const Report& report) {
  const ProcessInfo& process = report.process;
  const std::string program(BaseName(process.program));
  if (!report.error.empty()) {
    AddDoubt(report.source + ": " + program + " was not checked: " + report.error);
  } else if (!process.enabled) {
    AddDoubt(report.source + ": checking was turned off in " + program + " (enabled=0)");
  } else if (!report.finished) {
    AddDoubt(report.source + ": " + program + " crashed, was killed or exited early, " +
             (report.running.empty() ? "outside any test" : "while running " + report.running));
  }
  if (FailedBeforeItsTests(report)) {
    AddDoubt(report.source + ": a global environment of " + program + " failed, so no test ran");
  }
  if (process.shard) {
    const std::string tests =
        IsAnyOf(process.filter, {"", "*"}) ? "" : " --gtest_filter=" + process.filter;
    shards_[{program + tests, process.shard->total}].insert(process.shard->index);
  }
  if (process.job_shard)
    shards_[{"the run", process.job_shard->total}].insert(process.job_shard->index);
}

void Merger::RecordScope(const ScopeResult& scope, const ProcessInfo& process, bool fails) {
  const ScopeId id = IdOf(scope, process);
  labels_.emplace(id.key, id.label);
  ScopeRecord& record = summary_.scopes[id.key];
  record.kind = scope.kind;
  record.fails = record.fails || fails;
  if (record.status == CheckStatus::kSkipped || scope.status == CheckStatus::kInconclusive) {
    record.status = scope.status;
    record.reason = scope.reason;
  }
  const KindSet judged = JudgedKinds(scope, process);
  Coverage& coverage = summary_.coverage[id.key];
  coverage.judged.Add(judged);
  if (!judged.empty()) coverage.builds.insert(process.build);
  if (RunsEveryTest(process)) coverage.judged_later.Add(judged);
}

// `groups` are one execution's stacks of one cause, largest first.
void Merger::AddGroups(const std::vector<JudgedFinding*>& groups, const ScopeResult& scope,
                       const ProcessInfo& process) {
  const JudgedFinding& worst = **std::min_element(
      groups.begin(), groups.end(), [](const JudgedFinding* left, const JudgedFinding* right) {
        return left->standing < right->standing;
      });
  const ScopeId id = IdOf(scope, process);
  Cause& cause = causes_[{worst.finding.fingerprint, worst.was_clean}];
  const bool is_tie =
      !IsWorse(cause.standing, cause.example.total, worst.standing, worst.finding.total);
  if (cause.scopes.empty() ||
      IsWorse(worst.standing, worst.finding.total, cause.standing, cause.example.total) ||
      (is_tie && id.key < cause.example_scope)) {
    cause.standing = worst.standing;
    cause.example = worst.finding;
    cause.example_scope = id.key;
    cause.reproduce = ReproduceCommand(process, scope, {&worst.finding});
  }

  Amount amount;
  for (const JudgedFinding* group : groups) amount += group->finding.total;
  Occurrence& occurrence = cause.scopes[id.key];
  occurrence.scope = id;
  // A baseline never applies to an assertion such as EXPECT_NO_LEAKS, so that needs no cap.
  if (Cap& need = occurrence.needed_cap; scope.kind != ScopeKind::kStatement) {
    // Among builds that need the same, the choice must not depend on the order of the reports.
    if (Exceeds(worst.cause_total, need.amount) ||
        (Fills(worst.cause_total, need.amount) && process.build > need.build))
      need.build = process.build;
    need.amount = Largest(need.amount, worst.cause_total);
  }
  const Amount charged = Largest(occurrence.match.charged, worst.match.charged);
  const bool is_worse = IsWorse(worst.standing, amount, occurrence.standing, occurrence.amount);
  if (is_worse) occurrence.match = worst.match;
  occurrence.match.charged = charged;
  if (!is_worse) return;
  occurrence.standing = worst.standing;
  occurrence.amount = amount;
  if (!options_.keep_stacks) return;
  occurrence.findings.clear();
  for (JudgedFinding* group : groups) occurrence.findings.push_back(std::move(group->finding));
}

void Merger::CheckShards() {
  for (const auto& [division, seen] : shards_) {
    const auto& [what, total] = division;
    if (seen.size() == total) continue;
    AddDoubt("no report from " + std::string(total - seen.size() == 1 ? "shard " : "shards ") +
             ListMissing(seen, total) + " of " + FormatCount(total) + " (counted from 1) of " +
             what);
  }
}

void Merger::ListCauses() {
  Amount total;
  for (auto& [identity, cause] : causes_) {
    std::tie(cause.fingerprint, cause.was_clean) = identity;
    cause.kind = cause.example.kind;
    cause.names = CauseFrames(cause.example.frames);
    for (const auto& [key, occurrence] : cause.scopes) cause.total += occurrence.amount;
    total += cause.total;
    summary_.causes.push_back(std::move(cause));
  }
  if (std::max(total.bytes, total.blocks) > std::numeric_limits<std::int64_t>::max()) {
    AddDoubt("the findings total more than 2^63 - 1 bytes or blocks, so a report is corrupt");
  }
  std::stable_sort(summary_.causes.begin(), summary_.causes.end(),
                   [](const Cause& left, const Cause& right) {
                     return std::tie(right.total.bytes, right.total.blocks, left.fingerprint) <
                            std::tie(left.total.bytes, left.total.blocks, right.fingerprint);
                   });
}

// Gives each cause its entry's reason, marks the renamed causes, and lists the fixed entries.
void Merger::CompareWithBaseline(const Baseline& baseline) {
  const std::map<std::string, std::string> renames = FindRenames(baseline, summary_);
  std::set<std::string> reached = ReachedEntries(summary_);
  for (Cause& cause : summary_.causes) {
    const auto rename = renames.find(cause.fingerprint);
    if (rename != renames.end()) reached.insert(rename->second);
    std::string matched = cause.scopes.at(cause.example_scope).match.entry;
    if (matched.empty()) matched = rename == renames.end() ? cause.fingerprint : rename->second;
    const auto entry = baseline.entries.find(matched);
    if (entry == baseline.entries.end() || cause.was_clean) continue;
    cause.reason = entry->second.reason;
    cause.expires = entry->second.expires;
    if (rename == renames.end() || cause.standing != Standing::kNew) continue;
    cause.former_names = entry->second.frames;
    cause.standing = Standing::kRenamed;
    for (auto& [key, occurrence] : cause.scopes) {
      if (occurrence.standing == Standing::kNew) occurrence.standing = Standing::kRenamed;
    }
  }
  for (const auto& [fingerprint, entry] : WithPrograms(baseline, summary_).entries) {
    const Kind kind = entry.kind;
    if (reached.count(fingerprint) == 0 &&
        std::all_of(entry.caps.begin(), entry.caps.end(), [&](const auto& cap) {
          return cap.second.amount.blocks == 0 || WasJudged(summary_, cap.first, kind, cap.second);
        })) {
      summary_.fixed.push_back({fingerprint, entry});
    }
  }
}

// A scope is shown with its program only if another program has one of the same label.
void Merger::ShortenScopeNames() {
  std::map<std::string, int> uses;
  for (const auto& [key, label] : labels_) ++uses[label];
  const auto name_of = [&](const std::string& key) {
    return uses[labels_[key]] == 1 ? labels_[key] : key;
  };
  const auto shorten = [&name_of](auto& scopes) {
    for (auto& [key, value] : std::exchange(scopes, {}))
      scopes.emplace(name_of(key), std::move(value));
  };
  shorten(summary_.scopes);
  for (Cause& cause : summary_.causes) {
    shorten(cause.scopes);
    cause.example_scope = name_of(cause.example_scope);
  }
}

Summary Merger::Finish() && {
  summary_.strict = options_.strict;
  if (!options_.partial) CheckShards();
  ListCauses();
  if (options_.baseline != nullptr) CompareWithBaseline(*options_.baseline);
  ShortenScopeNames();
  for (const Cause& cause : summary_.causes) ++summary_.standings[cause.standing];
  if (summary_.doubts.empty() && summary_.reports == 0) AddDoubt("there are no reports");
  if (summary_.doubts.empty() && !options_.partial &&
      CountTests(summary_, CheckStatus::kChecked) + CountTests(summary_, CheckStatus::kSkipped) ==
          0) {
    AddDoubt("the reports list no test; a filter may have matched nothing");
  }
  std::sort(summary_.doubts.begin(), summary_.doubts.end());
  return std::move(summary_);
}

}  // namespace leakgate::model
