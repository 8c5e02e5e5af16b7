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

// The cap that one scope needs in one entry.
struct Need {
  ScopeId scope;
  Cap cap;
  bool may_borrow = false;  // See AllowanceFor.
};
using Needs = std::map<std::string, Need>;  // By key.

// The fingerprint of the entry that has to cover the occurrence. Empty if none has to.
std::string EntryFor(const Cause& cause, const Occurrence& occurrence) {
  const Match& match = occurrence.match;
  if (IsNothing(occurrence.needed_cap.amount)) return {};
  if (match.way == Match::Way::kWide && match.allowance.cap) return match.entry;
  const bool has_stand_in = match.way == Match::Way::kStandIn && !match.allowance.is_unseen &&
                            occurrence.standing == Standing::kAccepted;
  return has_stand_in ? "" : cause.fingerprint;
}

// By fingerprint.
std::map<std::string, Needs> NeedsOf(const Summary& summary) {
  std::map<std::string, Needs> needs;
  for (const Cause& cause : summary.causes) {
    for (const auto& [name, occurrence] : cause.scopes) {
      const std::string entry = EntryFor(cause, occurrence);
      if (entry.empty()) continue;
      const Match& match = occurrence.match;
      Need& need = needs[entry][occurrence.scope.key];
      const Amount& amount =
          match.way == Match::Way::kWide ? match.charged : occurrence.needed_cap.amount;
      need = {occurrence.scope,
              {Largest(need.cap.amount, amount), occurrence.needed_cap.build},
              match.may_borrow};
    }
  }
  return needs;
}

Amount Smallest(const Amount& left, const Amount& right) {
  return {std::min(left.bytes, right.bytes), std::min(left.blocks, right.blocks)};
}

bool IsAllowed(const Baseline& baseline, const BaselineEntry& entry, const Need& need) {
  return Allows(AllowanceFor(baseline, entry, need.scope), need.cap.amount);
}

void Raise(const Cap& need, Cap& cap) {
  if (Exceeds(need.amount, cap.amount) || cap.build.empty()) cap.build = need.build;
  cap.amount = Largest(cap.amount, need.amount);
}

// An entry for `cause` with the reason, the date and the other settings of `other`, and no caps.
BaselineEntry EntryLike(const BaselineEntry& other, const Cause& cause) {
  return {cause.kind,        cause.names,    other.reason, other.expires,
          other.blocks_only, other.any_test, false,        {}};
}

// A stale pointer can delay a finding, so the same leak may be its test's in one run and lost later
// in the next. Neither cap is fixed while the other is needed.
Amount NeedOf(const Needs& needs, const std::string& key) {
  const std::string own = WithoutLostLater(key);
  Amount cap;
  for (const std::string& each : {own, WithLostLater(own)}) {
    if (const auto found = needs.find(each); found != needs.end())
      cap = Largest(cap, found->second.cap.amount);
  }
  return cap;
}

bool IsStandIn(const Summary& summary, const std::string& fingerprint, const std::string& key) {
  const std::string own = WithoutLostLater(key);
  return summary.stand_ins.count({fingerprint, own}) +
             summary.stand_ins.count({fingerprint, WithLostLater(own)}) !=
         0;
}

// A fixed test keeps a cap of zero while its entry lasts, so that not even `any_test` lets its leak
// come back.
void LowerCaps(const Summary& summary, const Needs& needs, const std::string& fingerprint,
               BaselineEntry& entry) {
  for (auto& [key, cap] : entry.caps) {
    if (WasJudged(summary, key, entry.kind, cap) && !IsStandIn(summary, fingerprint, key))
      cap.amount = Smallest(cap.amount, NeedOf(needs, key));
  }
}

void RemoveEmptyEntries(Baseline& baseline) {
  for (auto entry = baseline.entries.begin(); entry != baseline.entries.end();) {
    const auto& caps = entry->second.caps;
    const bool empty = std::all_of(caps.begin(), caps.end(),
                                   [](const auto& cap) { return IsNothing(cap.second.amount); });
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
    BaselineEntry& entry = baseline.entries[cause.fingerprint] = EntryLike(old, cause);
    entry.caps = old.caps;
    for (const auto& [name, occurrence] : cause.scopes) {
      const auto cap = entry.caps.find(occurrence.scope.key);
      if (cap != entry.caps.end()) cap->second.build = occurrence.needed_cap.build;
    }
    // The old entry stays for the tests that did not run, which may be another program's.
    LowerCaps(summary, {}, rename->second, old);
  }
  RemoveEmptyEntries(baseline);
  return baseline;
}

Baseline Accept(Baseline baseline, const Summary& summary, const Acceptance& acceptance) {
  baseline = FollowRenames(std::move(baseline), summary);
  for (const Cause& cause : summary.causes) {
    for (const auto& [name, occurrence] : cause.scopes) {
      if (EntryFor(cause, occurrence) != cause.fingerprint) continue;
      const auto other =
          baseline.entries.find(occurrence.match.allowance.cap ? occurrence.match.entry : "");
      baseline.entries.emplace(
          cause.fingerprint,
          EntryLike(other == baseline.entries.end() ? BaselineEntry() : other->second, cause));
    }
  }
  std::map<std::string, Needs> all_needs = NeedsOf(summary);
  for (auto& item : baseline.entries) {
    BaselineEntry& entry = item.second;
    const Needs& needs = all_needs[item.first];
    const bool failed = std::any_of(needs.begin(), needs.end(), [&](const auto& need) {
      return HasExpired(entry, baseline.today) || !IsAllowed(baseline, entry, need.second);
    });
    if (failed && !acceptance.reason.empty()) entry.reason = acceptance.reason;
    if (failed && !acceptance.expires.empty()) entry.expires = acceptance.expires;
    if (failed && acceptance.blocks_only) entry.blocks_only = true;
    for (const auto& [key, need] : needs) Raise(need.cap, entry.caps[key]);
    LowerCaps(summary, needs, item.first, entry);
  }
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
  for (const Cause& cause : summary.causes) {
    for (const auto& [name, occurrence] : cause.scopes) {
      if (occurrence.match.way == Match::Way::kStandIn)
        uncapped.insert(WithoutLostLater(occurrence.scope.key));
    }
  }
  for (auto& [fingerprint, entry] : baseline.entries) {
    if (renamed.count(fingerprint) != 0) continue;
    const BaselineEntry before = entry;
    LowerCaps(summary, all_needs[fingerprint], fingerprint, entry);
    // A test that passed under another test's cap gets its own, if that one is now too low.
    const BaselineEntry lowered = entry;
    for (const auto& [key, need] : all_needs[fingerprint]) {
      if (before.caps.count(key) != 0) continue;
      uncapped.insert(WithoutLostLater(key));
      const std::optional<Cap> cap =
          AllowanceFor(baseline, before, need.scope, need.may_borrow).cap;
      const Need kept{need.scope,
                      {Smallest(need.cap.amount, cap.value_or(Cap()).amount), need.cap.build}};
      if (cap && !IsAllowed(baseline, lowered, kept)) entry.caps[key] = kept.cap;
    }
  }
  RemoveEmptyEntries(baseline);
  LearnScopes(summary, uncapped, baseline);
  return baseline;
}

Baseline Migrate(Baseline baseline, const Summary& summary) {
  std::vector<std::pair<const Cause*, const Occurrence*>> moving;
  std::map<std::string, BaselineEntry> sources;
  for (const Cause& cause : summary.causes) {
    for (const auto& [name, occurrence] : cause.scopes) {
      const Match& match = occurrence.match;
      const auto old = baseline.entries.find(match.entry);
      // Under `any_test`, another order of the tests can reach the leak through other callers.
      if (match.way != Match::Way::kWide || old == baseline.entries.end() ||
          !old->second.is_short || old->second.any_test ||
          old->second.caps.count(occurrence.scope.key) == 0 ||
          IsStandIn(summary, old->first, occurrence.scope.key) ||
          !Allows(AllowanceFor(baseline, old->second, occurrence.scope), match.charged))
        continue;
      moving.emplace_back(&cause, &occurrence);
      sources.try_emplace(old->first, old->second);
    }
  }
  for (const auto& [cause, occurrence] : moving)
    baseline.entries.at(occurrence->match.entry).caps.erase(occurrence->scope.key);
  RemoveEmptyEntries(baseline);
  for (const auto& [cause, occurrence] : moving) {
    const auto entry =
        baseline.entries
            .emplace(cause->fingerprint, EntryLike(sources.at(occurrence->match.entry), *cause))
            .first;
    Raise(occurrence->needed_cap, entry->second.caps[occurrence->scope.key]);
  }
  return baseline;
}

std::set<std::string> BuildsLeftAlone(const Baseline& baseline, const Summary& summary) {
  std::set<std::string> builds;
  for (const auto& [fingerprint, entry] : baseline.entries) {
    for (const auto& [key, cap] : entry.caps) {
      if (WasJudged(summary, key, entry.kind) && !WasJudged(summary, key, entry.kind, cap))
        builds.insert(cap.build);
    }
  }
  return builds;
}

Baseline ForgetAbsentBuilds(Baseline baseline, const Summary& summary) {
  for (auto& [fingerprint, entry] : baseline.entries) {
    for (auto& [key, cap] : entry.caps) {
      if (WasJudged(summary, key, entry.kind) && !WasJudged(summary, key, entry.kind, cap))
        cap.build.clear();
    }
  }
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
