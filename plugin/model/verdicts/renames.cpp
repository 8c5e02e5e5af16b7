#include "model/verdicts/renames.hpp"

#include <algorithm>

namespace leakgate::model {
namespace {

bool IsCappedAt(const BaselineEntry& entry, const ScopeId& scope, const Amount& amount) {
  const std::optional<Amount> cap = CapByName(entry, scope);
  return cap && cap->blocks == amount.blocks && (entry.blocks_only || cap->bytes == amount.bytes);
}

bool SharesTestsAndSizes(const Baseline& baseline, const BaselineEntry& entry, const Cause& cause,
                         const Summary& summary) {
  std::set<std::string> matched;
  for (const auto& [name, occurrence] : cause.scopes) {
    if (IsNothing(occurrence.needed_cap)) continue;
    if (IsCappedAt(entry, occurrence.scope, occurrence.needed_cap)) {
      matched.insert(occurrence.scope.key);
      continue;
    }
    // A test that was added since has no cap to compare, and would have passed under the old name.
    const Allowance allowance = AllowanceFor(baseline, entry, occurrence.scope);
    if (!allowance.cap || Exceeds(occurrence.needed_cap, *allowance.cap) ||
        CapByName(entry, occurrence.scope)) {
      return false;
    }
  }
  return !matched.empty() &&
         std::all_of(entry.caps.begin(), entry.caps.end(), [&](const auto& cap) {
           return cap.second.blocks == 0 || matched.count(cap.first) != 0 ||
                  !WasJudged(summary, cap.first, entry.kind);
         });
}

std::ptrdiff_t CountSharedFunctions(const BaselineEntry& entry, const Cause& cause) {
  return std::count_if(entry.frames.begin(), entry.frames.end(), [&](const std::string& name) {
    return std::find(cause.names.begin(), cause.names.end(), name) != cause.names.end();
  });
}

}  // namespace

std::map<std::string, std::string> FindRenames(const Baseline& baseline, const Summary& summary) {
  std::map<std::string, BaselineEntry> unreached = WithPrograms(baseline, summary).entries;
  for (const Cause& cause : summary.causes) unreached.erase(cause.fingerprint);
  std::map<std::string, std::string> renames;
  for (const Cause& cause : summary.causes) {
    if (baseline.entries.count(cause.fingerprint) != 0) continue;
    auto best = unreached.end();
    for (auto old = unreached.begin(); old != unreached.end(); ++old) {
      const BaselineEntry& entry = old->second;
      if (entry.kind != cause.kind || !SharesTestsAndSizes(baseline, entry, cause, summary))
        continue;
      if (best == unreached.end() ||
          CountSharedFunctions(entry, cause) > CountSharedFunctions(best->second, cause)) {
        best = old;
      }
    }
    if (best == unreached.end()) continue;
    renames.emplace(cause.fingerprint, best->first);
    unreached.erase(best);
  }
  return renames;
}

const BaselineEntry* GuessRename(const Baseline& baseline, const ScopeId& scope, Kind kind,
                                 const Amount& amount, const std::set<std::string>& reached) {
  for (const auto& [fingerprint, entry] : baseline.entries) {
    if (entry.kind == kind && reached.count(fingerprint) == 0 && IsCappedAt(entry, scope, amount)) {
      return &entry;
    }
  }
  return nullptr;
}

}  // namespace leakgate::model
