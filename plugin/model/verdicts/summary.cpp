#include "model/verdicts/summary.hpp"

#include <algorithm>

namespace leakgate::model {

bool HasFailingCause(const Summary& summary) {
  return std::any_of(summary.causes.begin(), summary.causes.end(),
                     [](const Cause& cause) { return Fails(cause.standing); });
}

std::size_t CountTests(const Summary& summary, CheckStatus status) {
  return std::count_if(summary.scopes.begin(), summary.scopes.end(), [status](const auto& scope) {
    const ScopeRecord& record = scope.second;
    return record.status == status && WithoutLostLater(scope.first) == scope.first &&
           (record.kind == ScopeKind::kTest || record.kind == ScopeKind::kProgram);
  });
}

bool WasJudged(const Summary& summary, const std::string& scope_label, Kind kind) {
  const auto scope = summary.scopes.find(WithoutLostLater(scope_label));
  if (scope == summary.scopes.end()) return false;
  return (scope->first == scope_label ? scope->second.judged : scope->second.judged_later)
      .Has(kind);
}

}  // namespace leakgate::model
