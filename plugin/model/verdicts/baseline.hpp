#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/values/finding.hpp"
#include "model/verdicts/scope_id.hpp"

namespace leakgate::model {

// The most that one execution of a scope may leak.
struct Cap {
  Amount amount;
  std::string build;  // The ProcessInfo::build that needed it. Only that build may lower it.
};

// As the last of an entry's frames, it stands for any callers.
inline constexpr std::string_view kAnyCallers = "...";

// One accepted cause.
struct BaselineEntry {
  Kind kind = Kind::kLost;
  std::vector<std::string> frames;  // As CauseFrames gives them.
  std::string reason;
  std::string expires;       // The last day on which it holds, as YYYY-MM-DD, or empty.
  bool blocks_only = false;  // The bytes of its caps do not count.
  bool any_test = false;     // A test without a cap gets the largest one, even if it was clean.
  bool is_short = false;     // It is from format 1 or 2, so `frames` are as ShortCause gives them.
  // By ScopeId::key. Format 1 has labels instead, which hold in every program.
  std::map<std::string, Cap> caps;
};

// The scopes that were checked when the baseline was written. Only a hash of each key is kept.
class KnownScopes {
 public:
  KnownScopes() = default;
  explicit KnownScopes(std::vector<std::uint32_t> hashes);

  static std::uint32_t HashOf(const std::string& key);
  [[nodiscard]] bool Contains(const std::string& key) const;
  [[nodiscard]] const std::vector<std::uint32_t>& hashes() const { return hashes_; }  // Sorted.

 private:
  std::vector<std::uint32_t> hashes_;
};

struct Baseline {
  std::map<std::string, BaselineEntry> entries;  // By fingerprint.
  KnownScopes known;  // Such a scope was clean of every cause that has no cap for it.
  std::string today;  // What expiry dates are compared with.
};

// The bytes of a cap that limits only blocks.
constexpr std::uint64_t kAnyBytes = UINT64_MAX;

// What one entry lets one scope leak.
struct Allowance {
  std::optional<Cap> cap;  // Nothing if the scope was clean.
  bool is_unseen = false;  // The baseline does not know the scope, so the cap is another's.
};

// Unless `may_borrow`, a scope that the baseline has never seen gets no other test's cap.
Allowance AllowanceFor(const Baseline& baseline, const BaselineEntry& entry, const ScopeId& scope,
                       bool may_borrow = true);

// The scope's own cap, or else that of the tests of its name in other programs.
std::optional<Cap> CapByName(const BaselineEntry& entry, const ScopeId& scope);

inline bool Exceeds(const Amount& amount, const Amount& cap) {
  return amount.bytes > cap.bytes || amount.blocks > cap.blocks;
}

inline bool IsNothing(const Amount& amount) { return amount.bytes == 0 && amount.blocks == 0; }

inline bool Allows(const Allowance& allowance, const Amount& amount) {
  return allowance.cap && !Exceeds(amount, allowance.cap->amount);
}

// Whether the amount is just what the cap was made for.
inline bool Fills(const Amount& amount, const Amount& cap) {
  return amount.blocks == cap.blocks && (cap.bytes == kAnyBytes || amount.bytes == cap.bytes);
}

inline bool HasExpired(const BaselineEntry& entry, const std::string& today) {
  return !entry.expires.empty() && entry.expires < today;
}

inline bool ExpiresBefore(const BaselineEntry& left, const BaselineEntry& right) {
  return !left.expires.empty() && (right.expires.empty() || left.expires < right.expires);
}

// The larger of each figure.
Amount Largest(const Amount& left, const Amount& right);

// Whether the text is a day of the calendar, as YYYY-MM-DD.
bool IsDate(std::string_view text);

}  // namespace leakgate::model
