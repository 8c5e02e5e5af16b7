#include "model/harnesses/rerun.hpp"

#include <algorithm>
#include <iterator>

#include "model/values/text.hpp"

namespace leakgate::model {

bool NeedsWholeRun(const Rerun& rerun) {
  const ScopeResult& scope = rerun.scope;
  return scope.lost_later || scope.name.empty() || scope.kind == ScopeKind::kEnvironment ||
         scope.kind == ScopeKind::kStartup || !rerun.other_tests.empty();
}

std::vector<std::string> OwnArguments(const ProcessInfo& process) {
  std::vector<std::string> arguments;
  if (process.arguments.empty()) return arguments;
  std::copy_if(process.arguments.begin() + 1, process.arguments.end(),
               std::back_inserter(arguments),
               [](const std::string& word) { return !StartsWith(word, "--leakgate"); });
  return arguments;
}

bool HasArgument(const ProcessInfo& process, std::string_view prefix) {
  return std::any_of(process.arguments.begin(), process.arguments.end(),
                     [prefix](const std::string& word) { return StartsWith(word, prefix); });
}

std::vector<std::string> CommandWith(const Rerun& rerun, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), rerun.process.program);
  if (!rerun.fail_on.empty()) arguments.push_back("--leakgate_fail_on=" + rerun.fail_on);
  return arguments;
}

std::string Escaped(std::string_view name, std::string_view special) {
  std::string escaped;
  for (const char letter : name) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace leakgate::model
