#include "model/verdicts/baseline_update.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

namespace leakgate::model {
namespace {

using Caps = std::map<std::string, Amount>;

bool IsNothing(const Amount& amount) { return amount.bytes == 0 && amount.blocks == 0; }

// The caps that the run needs in order to pass, by fingerprint.
std::map<std::string, Caps> NeededCaps(const Summary& summary) {
  std::map<std::string, Caps> needed;
  for (const Cause& cause : summary.causes) {
    for (const auto& [label, occurrence] : cause.scopes) {
      if (!IsNothing(occurrence.needed_cap))
        needed[cause.fingerprint][label] = occurrence.needed_cap;
    }
  }
  return needed;
}

// A stale pointer can delay a finding, so one leak may show under `Test` in one run and under
// `Test (lost later)` in the next. Each of the two labels therefore needs the larger amount.
Amount NeedOf(const Caps& needed, const std::string& label) {
  const std::string own = WithoutLostLater(label);
  Amount need;
  for (const std::string& each : {own, WithLostLater(own)}) {
    if (const auto found = needed.find(each); found != needed.end())
      need = Largest(need, found->second);
  }
  return need;
}

// A fixed test keeps a cap of zero as long as its entry exists. Without a cap of its own it would
// get the entry's largest cap, and the leak could come back unnoticed.
void LowerCaps(const Summary& summary, const Caps& needed, BaselineEntry& entry) {
  for (auto& [label, cap] : entry.caps) {
    if (!WasJudged(summary, label, entry.kind)) continue;
    const Amount need = NeedOf(needed, label);
    cap = {std::min(cap.bytes, need.bytes), std::min(cap.blocks, need.blocks)};
  }
}

// A test without a cap of its own gets the entry's largest cap, so that cap must stay high enough
// for such tests.
void KeepRoomForUnlisted(const Caps& old_caps, const Caps& needed, Caps& caps) {
  if (old_caps.empty()) return;
  for (std::uint64_t Amount::*const figure : {&Amount::bytes, &Amount::blocks}) {
    const auto by_figure = [figure](const auto& left, const auto& right) {
      return left.second.*figure < right.second.*figure;
    };
    const auto& [old_label, old_largest] =
        *std::max_element(old_caps.begin(), old_caps.end(), by_figure);
    std::uint64_t room = 0;
    for (const auto& [label, need] : needed) {
      if (old_caps.count(label) == 0)
        room = std::max(room, std::min(need.*figure, old_largest.*figure));
    }
    if (std::max_element(caps.begin(), caps.end(), by_figure)->second.*figure < room) {
      caps[old_label].*figure = room;
    }
  }
}

void RemoveEmptyEntries(Baseline& baseline) {
  for (auto entry = baseline.entries.begin(); entry != baseline.entries.end();) {
    const Caps& caps = entry->second.caps;
    const bool empty = std::all_of(caps.begin(), caps.end(),
                                   [](const auto& cap) { return IsNothing(cap.second); });
    entry = empty ? baseline.entries.erase(entry) : std::next(entry);
  }
}

}  // namespace

Baseline Accept(Baseline baseline, const Summary& summary, const Acceptance& acceptance) {
  std::map<std::string, Caps> needed = NeededCaps(summary);
  for (const Cause& cause : summary.causes) {
    const Caps& needs = needed[cause.fingerprint];
    if (needs.empty()) continue;
    BaselineEntry& entry = baseline.entries[cause.fingerprint];
    const bool failed = HasExpired(entry, baseline.today) ||
                        std::any_of(needs.begin(), needs.end(), [&entry](const auto& need) {
                          return Exceeds(need.second, CapFor(entry, need.first));
                        });
    if (failed && !acceptance.reason.empty()) entry.reason = acceptance.reason;
    if (failed && !acceptance.expires.empty()) entry.expires = acceptance.expires;
    entry.kind = cause.kind;
    entry.frames = cause.names;
    for (const auto& [label, need] : needs) entry.caps[label] = Largest(entry.caps[label], need);
  }
  for (auto& [fingerprint, entry] : baseline.entries)
    LowerCaps(summary, needed[fingerprint], entry);
  RemoveEmptyEntries(baseline);
  return baseline;
}

Baseline Tighten(Baseline baseline, const Summary& summary) {
  std::map<std::string, Caps> needed = NeededCaps(summary);
  for (auto& [fingerprint, entry] : baseline.entries) {
    const Caps old_caps = entry.caps;
    LowerCaps(summary, needed[fingerprint], entry);
    KeepRoomForUnlisted(old_caps, needed[fingerprint], entry.caps);
  }
  RemoveEmptyEntries(baseline);
  return baseline;
}

Baseline Prune(Baseline baseline, const Summary& summary) {
  for (auto& [fingerprint, entry] : baseline.entries) {
    for (auto cap = entry.caps.begin(); cap != entry.caps.end();) {
      const bool exists = summary.scopes.count(cap->first) != 0 ||
                          summary.scopes.count(WithoutLostLater(cap->first)) != 0;
      cap = exists ? std::next(cap) : entry.caps.erase(cap);
    }
  }
  RemoveEmptyEntries(baseline);
  return baseline;
}

}  // namespace leakgate::model
