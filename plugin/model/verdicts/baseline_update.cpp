#include "model/verdicts/baseline_update.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "model/verdicts/renames.hpp"

namespace leakgate::model {
namespace {

// The cap that one scope needs for one cause.
struct Need {
  ScopeId scope;
  Amount cap;
};
using Needs = std::map<std::string, Need>;  // By key.

// By fingerprint.
std::map<std::string, Needs> NeedsOf(const Summary& summary) {
  std::map<std::string, Needs> needs;
  for (const Cause& cause : summary.causes) {
    for (const auto& [name, occurrence] : cause.scopes) {
      if (IsNothing(occurrence.needed_cap)) continue;
      Need& need = needs[cause.fingerprint][occurrence.scope.key];
      need = {occurrence.scope, Largest(need.cap, occurrence.needed_cap)};
    }
  }
  return needs;
}

Amount Smallest(const Amount& left, const Amount& right) {
  return {std::min(left.bytes, right.bytes), std::min(left.blocks, right.blocks)};
}

bool IsAllowed(const Baseline& baseline, const BaselineEntry& entry, const Need& need) {
  const std::optional<Amount> cap = AllowanceFor(baseline, entry, need.scope).cap;
  return cap && !Exceeds(need.cap, *cap);
}

// A stale pointer can delay a finding, so the same leak may be its test's in one run and lost later
// in the next. Neither cap is fixed while the other is needed.
Amount NeedOf(const Needs& needs, const std::string& key) {
  const std::string own = WithoutLostLater(key);
  Amount cap;
  for (const std::string& each : {own, WithLostLater(own)}) {
    if (const auto found = needs.find(each); found != needs.end())
      cap = Largest(cap, found->second.cap);
  }
  return cap;
}

// A fixed test keeps a cap of zero while its entry lasts, so that not even `any_test` lets its leak
// come back.
void LowerCaps(const Summary& summary, const Needs& needs, BaselineEntry& entry) {
  for (auto& [key, cap] : entry.caps) {
    if (WasJudged(summary, key, entry.kind)) cap = Smallest(cap, NeedOf(needs, key));
  }
}

void RemoveEmptyEntries(Baseline& baseline) {
  for (auto entry = baseline.entries.begin(); entry != baseline.entries.end();) {
    const auto& caps = entry->second.caps;
    const bool empty = std::all_of(caps.begin(), caps.end(),
                                   [](const auto& cap) { return IsNothing(cap.second); });
    entry = empty ? baseline.entries.erase(entry) : std::next(entry);
  }
}

void LearnScopes(const Summary& summary, const std::set<std::string>& except, Baseline& baseline) {
  std::vector<std::uint32_t> hashes = baseline.known.hashes();
  for (const auto& [key, coverage] : summary.coverage) {
    if (!coverage.judged.empty() && except.count(WithoutLostLater(key)) == 0) {
      hashes.push_back(KnownScopes::HashOf(key));
    }
  }
  baseline.known = KnownScopes(std::move(hashes));
}

KnownScopes KnownAndReported(const Baseline& baseline, const Summary& summary) {
  std::vector<std::uint32_t> hashes;
  for (const auto& [key, coverage] : summary.coverage) {
    if (baseline.known.Contains(key)) hashes.push_back(KnownScopes::HashOf(key));
  }
  return KnownScopes(std::move(hashes));
}

}  // namespace

Baseline FollowRenames(Baseline baseline, const Summary& summary) {
  baseline = WithPrograms(std::move(baseline), summary);
  const std::map<std::string, std::string> renames = FindRenames(baseline, summary);
  for (const Cause& cause : summary.causes) {
    const auto rename = renames.find(cause.fingerprint);
    if (rename == renames.end()) continue;
    BaselineEntry& old = baseline.entries.at(rename->second);
    (baseline.entries[cause.fingerprint] = old).frames = cause.names;
    // The old entry stays for the tests that did not run, which may be another program's.
    LowerCaps(summary, {}, old);
  }
  RemoveEmptyEntries(baseline);
  return baseline;
}

Baseline Accept(Baseline baseline, const Summary& summary, const Acceptance& acceptance) {
  baseline = FollowRenames(std::move(baseline), summary);
  std::map<std::string, Needs> all_needs = NeedsOf(summary);
  for (const Cause& cause : summary.causes) {
    const Needs& needs = all_needs[cause.fingerprint];
    if (needs.empty()) continue;
    BaselineEntry& entry = baseline.entries[cause.fingerprint];
    const bool failed = HasExpired(entry, baseline.today) ||
                        std::any_of(needs.begin(), needs.end(), [&](const auto& need) {
                          return !IsAllowed(baseline, entry, need.second);
                        });
    if (failed && !acceptance.reason.empty()) entry.reason = acceptance.reason;
    if (failed && !acceptance.expires.empty()) entry.expires = acceptance.expires;
    if (failed && acceptance.blocks_only) entry.blocks_only = true;
    entry.kind = cause.kind;
    entry.frames = cause.names;
    for (const auto& [key, need] : needs) entry.caps[key] = Largest(entry.caps[key], need.cap);
  }
  for (auto& [fingerprint, entry] : baseline.entries)
    LowerCaps(summary, all_needs[fingerprint], entry);
  RemoveEmptyEntries(baseline);
  LearnScopes(summary, {}, baseline);
  return baseline;
}

Baseline Tighten(Baseline baseline, const Summary& summary) {
  baseline = WithPrograms(std::move(baseline), summary);
  std::map<std::string, Needs> all_needs = NeedsOf(summary);
  std::set<std::string> renamed;   // These entries are not fixed, and must keep their reasons.
  std::set<std::string> uncapped;  // Recording these scopes as known would declare them clean.
  for (const auto& [to, from] : FindRenames(baseline, summary)) {
    renamed.insert(from);
    for (const auto& [key, need] : all_needs[to]) uncapped.insert(WithoutLostLater(key));
  }
  for (auto& [fingerprint, entry] : baseline.entries) {
    if (renamed.count(fingerprint) != 0) continue;
    const BaselineEntry before = entry;
    LowerCaps(summary, all_needs[fingerprint], entry);
    // A test that passed under another test's cap gets its own, if that one is now too low.
    const BaselineEntry lowered = entry;
    for (const auto& [key, need] : all_needs[fingerprint]) {
      if (before.caps.count(key) != 0) continue;
      uncapped.insert(WithoutLostLater(key));
      const std::optional<Amount> cap = AllowanceFor(baseline, before, need.scope).cap;
      const Need kept{need.scope, Smallest(need.cap, cap.value_or(Amount()))};
      if (cap && !IsAllowed(baseline, lowered, kept)) entry.caps[key] = kept.cap;
    }
  }
  RemoveEmptyEntries(baseline);
  LearnScopes(summary, uncapped, baseline);
  return baseline;
}

std::size_t CountAbsentScopes(const Baseline& baseline, const Summary& summary) {
  return baseline.known.hashes().size() - KnownAndReported(baseline, summary).hashes().size();
}

Baseline Prune(Baseline baseline, const Summary& summary) {
  baseline = WithPrograms(std::move(baseline), summary);
  for (auto& [fingerprint, entry] : baseline.entries) {
    for (auto cap = entry.caps.begin(); cap != entry.caps.end();) {
      const bool exists = summary.coverage.count(cap->first) != 0 ||
                          summary.coverage.count(WithoutLostLater(cap->first)) != 0;
      cap = exists ? std::next(cap) : entry.caps.erase(cap);
    }
  }
  RemoveEmptyEntries(baseline);
  baseline.known = KnownAndReported(baseline, summary);
  return baseline;
}

}  // namespace leakgate::model
