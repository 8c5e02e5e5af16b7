// A baseline lists known leaks that are accepted for now, each with a cap on its amount in each
// test.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/values/finding.hpp"
#include "model/values/scope_result.hpp"

namespace leakgate::model {

// One accepted cause.
struct BaselineEntry {
  Kind kind = Kind::kLost;
  std::vector<std::string> frames;  // As CauseFrames gives them.
  std::string reason;
  std::string expires;                 // The last valid day, as YYYY-MM-DD, or empty.
  std::map<std::string, Amount> caps;  // The most that one execution may leak, by ScopeLabel.
};

struct Baseline {
  std::map<std::string, BaselineEntry> entries;  // By fingerprint.
  std::string today;                             // The date that `expires` is compared with.
};

// The scope's own cap, or for a scope that is not listed, the entry's largest.
Amount CapFor(const BaselineEntry& entry, const std::string& scope_label);

inline bool Exceeds(const Amount& amount, const Amount& cap) {
  return amount.bytes > cap.bytes || amount.blocks > cap.blocks;
}

inline bool HasExpired(const BaselineEntry& entry, const std::string& today) {
  return !entry.expires.empty() && entry.expires < today;
}

// The larger of each figure.
Amount Largest(const Amount& left, const Amount& right);

// Whether the text is a day of the calendar, as YYYY-MM-DD.
bool IsDate(std::string_view text);

// A scope's name in baselines and summaries: `Suite.Test`, `Suite (suite)`, `my_test
// (environment)`.
std::string ScopeLabel(ScopeKind kind, const std::string& name, bool lost_later = false);
std::string ScopeLabel(const ScopeResult& scope);

// Add and remove the suffix " (lost later)", which labels blocks lost after their scope closed.
std::string WithLostLater(std::string scope_label);
std::string WithoutLostLater(const std::string& scope_label);

}  // namespace leakgate::model
