#include "model/verdicts/summary.hpp"

#include <algorithm>
#include <utility>

namespace leakgate::model {

bool HasFailingCause(const Summary& summary) {
  return !summary.standings.empty() && Fails(summary.standings.begin()->first);
}

bool FailsGate(const Summary& summary) {
  return HasFailingCause(summary) || (summary.strict && !summary.fixed.empty());
}

std::size_t CountTests(const Summary& summary, CheckStatus status) {
  return std::count_if(summary.scopes.begin(), summary.scopes.end(), [status](const auto& scope) {
    const ScopeRecord& record = scope.second;
    return record.status == status && WithoutLostLater(scope.first) == scope.first &&
           (record.kind == ScopeKind::kTest || record.kind == ScopeKind::kProgram);
  });
}

bool WasJudged(const Summary& summary, const std::string& key, Kind kind) {
  const auto scope = summary.coverage.find(WithoutLostLater(key));
  if (scope == summary.coverage.end()) return false;
  return (scope->first == key ? scope->second.judged : scope->second.judged_later).Has(kind);
}

bool WasJudged(const Summary& summary, const std::string& key, Kind kind, const Cap& cap) {
  if (!WasJudged(summary, key, kind)) return false;
  const std::set<std::string>& builds = summary.coverage.at(WithoutLostLater(key)).builds;
  return cap.build.empty() || builds.count(cap.build) != 0;
}

std::set<std::string> ReachedEntries(const Summary& summary) {
  std::set<std::string> reached;
  for (const auto& [fingerprint, key] : summary.stand_ins) reached.insert(fingerprint);
  for (const Cause& cause : summary.causes) {
    reached.insert(cause.fingerprint);
    for (const auto& [name, occurrence] : cause.scopes) {
      if (occurrence.match.allowance.cap) reached.insert(occurrence.match.entry);
    }
  }
  return reached;
}

Baseline WithPrograms(Baseline baseline, const Summary& summary) {
  for (auto& [fingerprint, entry] : baseline.entries) {
    for (const auto& [name, cap] : std::exchange(entry.caps, {})) {
      std::vector<std::string> keys = KeysWithLabel(summary.coverage, name);
      if (keys.empty()) keys.push_back(name);
      for (const std::string& key : keys) {
        const std::string own = WithoutLostLater(key);
        // Labels sort before their keys, so a cap that already names its program wins.
        entry.caps[WithoutLostLater(name) == name ? own : WithLostLater(own)] = cap;
      }
    }
  }
  return baseline;
}

}  // namespace leakgate::model
