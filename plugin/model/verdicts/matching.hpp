// Finds the baseline entry that each cause in one scope is held against.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/values/finding.hpp"
#include "model/verdicts/baseline.hpp"

namespace leakgate::model {

using EntryRef = const std::pair<const std::string, BaselineEntry>*;  // With its fingerprint.

// A baseline, with the ways to find an entry other than by its fingerprint.
class BaselineIndex {
 public:
  explicit BaselineIndex(Baseline baseline);
  BaselineIndex(const BaselineIndex&) = delete;
  BaselineIndex& operator=(const BaselineIndex&) = delete;
  ~BaselineIndex() = default;

  [[nodiscard]] const Baseline& baseline() const { return baseline_; }
  [[nodiscard]] EntryRef Find(const std::string& fingerprint) const;  // Or null.
  // Those with a cap for a scope of this label, in any program.
  [[nodiscard]] const std::vector<EntryRef>& CappedFor(const std::string& label) const;
  // Those whose outermost function is this one.
  [[nodiscard]] const std::vector<EntryRef>& EnteredBy(const std::string& function) const;
  [[nodiscard]] bool has_wide_entries() const { return has_wide_entries_; }

 private:
  Baseline baseline_;
  std::unordered_map<std::string, std::vector<EntryRef>> by_label_;
  std::unordered_map<std::string, std::vector<EntryRef>> by_outermost_;
  bool has_wide_entries_ = false;
};

struct Match {
  enum class Way : std::uint8_t {
    kOwn,      // The entry, if there is one, has the cause's fingerprint.
    kWide,     // It names only the inner functions: it is short, or ends in kAnyCallers.
    kStandIn,  // It is the cause as another build sees it.
  };

  Way way = Way::kOwn;
  std::string entry;  // Its fingerprint, or empty.
  Allowance allowance;
  Amount charged;           // What counts against the cap: this cause, and others that share it.
  bool may_borrow = false;  // See AllowanceFor.
};

// What one execution of a scope leaked from one cause.
struct Charge {
  const Finding* example = nullptr;  // With its fingerprint.
  Amount amount;
  Match match;
};

// Sets each match. Gives the fingerprints of all the entries that serve as stand-ins.
std::set<std::string> MatchCharges(const BaselineIndex& index, const ScopeId& scope,
                                   const std::string& build, std::vector<Charge>& charges);

}  // namespace leakgate::model
