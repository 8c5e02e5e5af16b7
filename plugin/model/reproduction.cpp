#include "model/reproduction.hpp"

#include <algorithm>
#include <set>

#include "model/text.hpp"

namespace leakgate::model {
namespace {

using Words = std::vector<std::string>;

// Empty if the default names them all.
std::string FailOnFor(KindSet kinds) {
  std::string names;
  bool is_default = true;
  for (const Kind kind : kFindingKinds) {
    if (!kinds.Has(kind)) continue;
    names.append(names.empty() ? "" : ",").append(KindName(kind));
    is_default = is_default && Limits().fail_on.Has(kind);
  }
  return is_default ? "" : names;
}

std::string FilterFor(const std::set<std::string>& tests) {
  std::string filter;
  for (std::string test : tests) {
    // These two are a filter's own signs.
    std::replace_if(
        test.begin(), test.end(), [](char letter) { return letter == ':' || letter == '-'; }, '?');
    filter.append(filter.empty() ? "" : ":").append(test);
  }
  return filter;
}

void AddArguments(const ProcessInfo& process, bool (*wanted)(const std::string&), Words& command) {
  if (process.arguments.empty()) return;
  std::copy_if(process.arguments.begin() + 1, process.arguments.end(), std::back_inserter(command),
               wanted);
}

void AddOrder(const ProcessInfo& process, Words& command) {
  if (process.shuffle_seed != 0) {
    command.emplace_back("--gtest_shuffle");
    command.push_back("--gtest_random_seed=" + std::to_string(process.shuffle_seed));
    return;
  }
  // Version 0.1 did not record the seed.
  AddArguments(
      process,
      [](const std::string& word) {
        return StartsWithAny(word, {"--gtest_shuffle", "--gtest_random_seed"});
      },
      command);
}

Words TestCommand(const ProcessInfo& process, const ScopeResult& scope, KindSet kinds,
                  std::set<std::string> tests) {
  // What is lost later, or outside any suite, needs the rest of the run too.
  const bool needs_all = scope.lost_later || scope.name.empty() ||
                         scope.kind == ScopeKind::kEnvironment || scope.kind == ScopeKind::kStartup;
  Words command;
  if (needs_all && process.shard) {
    command = {"env", "GTEST_TOTAL_SHARDS=" + std::to_string(process.shard->total),
               "GTEST_SHARD_INDEX=" + std::to_string(process.shard->index)};
  }
  command.push_back(process.program);
  AddArguments(
      process,
      [](const std::string& word) {
        return !StartsWithAny(word, {"--gtest_", "--leakgate"});
      },
      command);

  tests.insert(scope.name + (scope.kind == ScopeKind::kSuite ? ".*" : ""));
  const std::string filter = needs_all ? process.filter : FilterFor(tests);
  if (!IsAnyOf(filter, {"", "*"})) command.push_back("--gtest_filter=" + filter);
  if (needs_all || tests.size() > 1) AddOrder(process, command);
  if (process.runs_disabled || Contains(scope.name, "DISABLED_")) {
    command.emplace_back("--gtest_also_run_disabled_tests");
  }
  const bool needs_rounds = kinds.Has(Kind::kGrowing) || kinds.Has(Kind::kJava);
  const int rounds =
      std::max(scope.round + 1, needs_rounds ? std::max(process.repeat, kRoundsToJudgeGrowth) : 1);
  if (rounds > 1) command.push_back("--gtest_repeat=" + std::to_string(rounds));
  if (const std::string names = FailOnFor(kinds); !names.empty()) {
    command.push_back("--leakgate_fail_on=" + names);
  }
  return command;
}

}  // namespace

Words ReproduceCommand(const ProcessInfo& process, const ScopeResult& scope,
                       const std::vector<const Finding*>& findings) {
  KindSet kinds;
  std::set<std::string> tests;
  for (const Finding* finding : findings) {
    // An assertion needs no option.
    if (scope.kind != ScopeKind::kStatement) kinds.Add(finding->kind);
    tests.insert(finding->thread_starters.begin(), finding->thread_starters.end());
  }
  if (process.harness == "gtest") return TestCommand(process, scope, kinds, std::move(tests));
  if (process.harness != "run") return {};
  Words command = {"leakgate", "run"};
  if (const std::string names = FailOnFor(kinds); !names.empty())
    command.push_back("--fail-on=" + names);
  command.emplace_back("--");
  command.insert(command.end(), process.arguments.begin(), process.arguments.end());
  return command;
}

}  // namespace leakgate::model
