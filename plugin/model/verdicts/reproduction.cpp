#include "model/verdicts/reproduction.hpp"

#include <set>

#include "model/harnesses/harness.hpp"

namespace leakgate::model {
namespace {

// The value of `fail_on` that reports `kinds`. Empty if the default already covers them.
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

}  // namespace

std::vector<std::string> ReproduceCommand(const ProcessInfo& process, const ScopeResult& scope,
                                          const std::vector<const Finding*>& findings) {
  KindSet kinds;
  std::set<std::string> tests;
  for (const Finding* finding : findings) {
    // An assertion fails whatever `fail_on` says.
    if (scope.kind != ScopeKind::kStatement) kinds.Add(finding->kind);
    tests.insert(finding->thread_starters.begin(), finding->thread_starters.end());
  }
  const bool needs_rounds = kinds.Has(Kind::kGrowing) || kinds.Has(Kind::kJava);
  const Harness& harness = HarnessNamed(process.harness);
  std::vector<std::string> command =
      harness.RerunCommand({process, scope, std::move(tests), needs_rounds, FailOnFor(kinds)});
  if (harness.HasCppTests() && !process.children.empty())
    command.push_back("--leakgate_children=" + process.children);
  return command;
}

}  // namespace leakgate::model
