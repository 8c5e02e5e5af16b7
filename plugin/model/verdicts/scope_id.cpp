#include "model/verdicts/scope_id.hpp"

#include "model/harnesses/harness.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

constexpr std::string_view kLostLaterSuffix = " (lost later)";

}  // namespace

std::string ScopeLabel(ScopeKind kind, const std::string& name, bool lost_later) {
  std::string label = name;
  if (kind != ScopeKind::kTest) {
    label.append(label.empty() ? "(" : " (").append(ScopeKindName(kind)).append(")");
  }
  return lost_later ? WithLostLater(label) : label;
}

std::string ScopeLabel(const ScopeResult& scope) {
  return ScopeLabel(scope.kind, scope.name, scope.lost_later);
}

ScopeId IdOf(const ScopeResult& scope, const ProcessInfo& process) {
  std::string key = ScopeLabel(scope.kind, scope.name);
  const bool is_named_by_user = scope.kind == ScopeKind::kTest || scope.kind == ScopeKind::kSuite ||
                                scope.kind == ScopeKind::kStatement;
  if (is_named_by_user && !process.program.empty() && HarnessNamed(process.harness).HasCppTests()) {
    key.append("@").append(BaseName(process.program));
  }
  return {ScopeLabel(scope), scope.lost_later ? WithLostLater(key) : key};
}

std::string WithLostLater(std::string name) { return name.append(kLostLaterSuffix); }

std::string WithoutLostLater(const std::string& name) {
  if (!EndsWith(name, kLostLaterSuffix)) return name;
  return name.substr(0, name.size() - kLostLaterSuffix.size());
}

std::vector<std::string> LabelsOfKey(const std::string& key) {
  std::vector<std::string> labels = {WithoutLostLater(key)};
  for (std::size_t at = key.find('@'); at != std::string::npos; at = key.find('@', at + 1))
    labels.push_back(key.substr(0, at));
  return labels;
}

}  // namespace leakgate::model
