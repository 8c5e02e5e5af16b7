#include "model/verdicts/matching.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "model/stacks/fingerprint.hpp"
#include "model/verdicts/other_builds.hpp"

namespace leakgate::model {
namespace {

using Way = Match::Way;
using Capped = std::vector<std::pair<EntryRef, Allowance>>;

const std::vector<EntryRef>& ListUnder(
    const std::unordered_map<std::string, std::vector<EntryRef>>& lists, const std::string& key) {
  static const auto* none = new std::vector<EntryRef>;
  const auto list = lists.find(key);
  return list == lists.end() ? *none : list->second;
}

bool IsAccepted(const Charge& charge) {
  return Allows(charge.match.allowance, charge.match.charged);
}

// Format 1 knew every stripped library by its file name.
Stack WithoutModuleIds(Stack frames) {
  for (SharedFrame& frame : frames) {
    if (!frame->module_id.empty()) frame.Edit().module_id.clear();
  }
  return frames;
}

class ScopeMatcher {
 public:
  ScopeMatcher(const BaselineIndex& index, const ScopeId& scope, const std::string& build,
               std::vector<Charge>& charges)
      : index_(index), scope_(scope), build_(build), charges_(charges) {
    for (const Charge& charge : charges) causes_.push_back(OutlineCause(charge.example->frames));
  }

  std::set<std::string> Run() && {
    std::map<std::string, Amount> totals;
    for (std::size_t at = 0; at < charges_.size(); ++at) {
      Charge& charge = charges_[at];
      charge.match = MatchDirectly(*charge.example, causes_[at]);
      if (charge.match.allowance.cap) totals[charge.match.entry] += charge.amount;
    }
    for (Charge& charge : charges_)
      charge.match.charged =
          charge.match.allowance.cap ? totals[charge.match.entry] : charge.amount;
    if (std::all_of(charges_.begin(), charges_.end(), IsAccepted)) return {};

    std::map<std::string, Capped> by_build;
    for (const EntryRef entry : index_.CappedFor(scope_.label)) {
      const Allowance allowance = AllowanceFor(index_.baseline(), entry->second, scope_, false);
      if (allowance.cap && !IsNothing(allowance.cap->amount))
        by_build[allowance.cap->build].emplace_back(entry, allowance);
    }
    for (const auto& [build, entries] : by_build) MatchPools(entries, IsOtherBuild(build));
    if (!index_.baseline().known.Contains(scope_.key)) BorrowFromOtherBuilds();
    return std::move(stand_ins_);
  }

 private:
  [[nodiscard]] Match MatchWith(EntryRef entry, Way way, bool may_borrow) const {
    return {way,
            entry->first,
            AllowanceFor(index_.baseline(), entry->second, scope_, may_borrow),
            {},
            may_borrow};
  }

  // The entries that take in the cause by its inner functions, the narrowest first.
  [[nodiscard]] std::vector<Match> WideMatches(const Finding& finding,
                                               const CauseOutline& cause) const {
    std::vector<Match> matches;
    for (std::vector<std::string> names = cause.names; !names.empty(); names.pop_back()) {
      names.emplace_back(kAnyCallers);
      if (const EntryRef entry = index_.Find(FingerprintOfCause(finding.kind, names)))
        matches.push_back(MatchWith(entry, Way::kWide, true));
      names.pop_back();
    }
    std::vector<std::string> fingerprints = {
        ShortFingerprint(finding.kind, finding.frames),
        ShortFingerprint(finding.kind, WithoutModuleIds(finding.frames))};
    fingerprints.insert(fingerprints.end(), finding.cycle_fingerprints.begin(),
                        finding.cycle_fingerprints.end());
    for (const std::string& fingerprint : fingerprints) {
      const EntryRef entry = index_.Find(fingerprint);
      if (entry == nullptr || !entry->second.is_short) continue;
      // Its functions may all be a library's, which anyone can call, so it lends no cap to a new
      // test.
      Match match = MatchWith(entry, Way::kWide, false);
      if (match.allowance.cap || !match.allowance.is_unseen) matches.push_back(std::move(match));
    }
    return matches;
  }

  [[nodiscard]] Match MatchDirectly(const Finding& finding, const CauseOutline& cause) const {
    std::vector<Match> matches;
    if (const EntryRef own = index_.Find(finding.fingerprint)) {
      matches.push_back(MatchWith(own, own->second.is_short ? Way::kWide : Way::kOwn,
                                  cause.names_caller || cause.names.empty()));
    }
    if (index_.has_wide_entries()) {
      for (Match& match : WideMatches(finding, cause)) matches.push_back(std::move(match));
    }
    // The scope's own cap comes before a borrowed one, and that before none.
    const auto rank = [](const Match& match) {
      return std::pair(!match.allowance.cap, match.allowance.is_unseen);
    };
    const auto best = std::min_element(
        matches.begin(), matches.end(),
        [&](const Match& left, const Match& right) { return rank(left) < rank(right); });
    return best == matches.end() ? Match() : *best;
  }

  // `entries` have caps for this scope from one build.
  void MatchPools(const Capped& entries, bool is_other_build) {
    // The kind takes part as a name, so that no pool mixes kinds.
    const auto functions_of = [](Kind kind, std::vector<std::string> names) {
      names.push_back(" " + std::string(KindName(kind)));
      return FunctionsBelowTest(std::move(names));
    };
    std::vector<Functions> found;
    std::vector<Functions> capped;
    found.reserve(charges_.size());
    capped.reserve(entries.size());
    for (std::size_t at = 0; at < charges_.size(); ++at)
      found.push_back(functions_of(charges_[at].example->kind, causes_[at].names));
    for (const auto& [entry, allowance] : entries)
      capped.push_back(functions_of(entry->second.kind, entry->second.frames));

    for (const Pool& pool : PoolAcrossBuilds(found, capped)) {
      Capped pooled_entries;
      std::vector<Charge*> pooled_charges;
      for (const std::size_t at : pool.entries) pooled_entries.push_back(entries[at]);
      pooled_charges.reserve(pool.causes.size());
      for (const std::size_t at : pool.causes) pooled_charges.push_back(&charges_[at]);
      OfferPool(pooled_entries, pooled_charges, is_other_build);
    }
  }

  // For a new test. It must call the function that the entries' tests call, and reach no function
  // that an entry lacks.
  void BorrowFromOtherBuilds() {
    std::map<std::pair<Kind, std::string>, std::pair<std::vector<Charge*>, std::set<EntryRef>>>
        by_call;
    for (std::size_t at = 0; at < charges_.size(); ++at) {
      if (!causes_[at].names_caller) continue;
      const Kind kind = charges_[at].example->kind;
      const Functions found = FunctionsBelowTest(causes_[at].names);
      auto& [borrowers, lenders] = by_call[{kind, causes_[at].names.back()}];
      for (const EntryRef entry : index_.EnteredBy(causes_[at].names.back())) {
        const BaselineEntry& other = entry->second;
        if (other.kind != kind || other.caps.empty() ||
            !IsOtherBuild(other.caps.begin()->second.build))
          continue;
        const Functions capped = FunctionsBelowTest(other.frames);
        if (!std::includes(capped.begin(), capped.end(), found.begin(), found.end())) continue;
        if (borrowers.empty() || borrowers.back() != &charges_[at])
          borrowers.push_back(&charges_[at]);
        lenders.insert(entry);
      }
    }
    for (const auto& [call, pool] : by_call) {
      Capped lenders;
      for (const EntryRef entry : pool.second)
        lenders.emplace_back(entry, AllowanceFor(index_.baseline(), entry->second, scope_));
      if (!lenders.empty()) OfferPool(lenders, pool.first, true);
    }
  }

  [[nodiscard]] bool IsOtherBuild(const std::string& build) const {
    return !build.empty() && !build_.empty() && build != build_;
  }

  void OfferPool(const Capped& entries, const std::vector<Charge*>& charges, bool is_other_build) {
    const auto first_to_expire =
        std::min_element(entries.begin(), entries.end(), [](const auto& left, const auto& right) {
          return ExpiresBefore(left.first->second, right.first->second);
        });
    Cap cap;
    bool is_unseen = false;
    for (const auto& [entry, allowance] : entries) {
      if (allowance.cap) cap.amount += allowance.cap->amount;
      is_unseen |= allowance.is_unseen;
    }
    Match match{Way::kStandIn, first_to_expire->first->first, {cap, is_unseen}, {}, false};
    for (const Charge* charge : charges) match.charged += charge->amount;
    // In what looks like the same build, only the same amount shows that it is the same leak.
    if (!is_other_build && !Fills(match.charged, cap.amount)) return;
    bool is_used = false;
    for (Charge* charge : charges) is_used |= Offer(match, *charge);
    if (!is_used) return;
    for (const auto& [entry, allowance] : entries) stand_ins_.insert(entry->first);
  }

  // Takes the match if it is better than the one that the charge has.
  static bool Offer(const Match& match, Charge& charge) {
    if (IsAccepted(charge) ||
        (charge.match.allowance.cap && !Allows(match.allowance, match.charged)))
      return false;
    charge.match = match;
    return true;
  }

  const BaselineIndex& index_;
  const ScopeId& scope_;
  const std::string& build_;
  std::vector<Charge>& charges_;
  std::vector<CauseOutline> causes_;  // One for each charge.
  std::set<std::string> stand_ins_;
};

}  // namespace

BaselineIndex::BaselineIndex(Baseline baseline) : baseline_(std::move(baseline)) {
  for (const auto& item : baseline_.entries) {
    const BaselineEntry& entry = item.second;
    if (entry.frames.empty()) continue;
    has_wide_entries_ |= entry.is_short || entry.frames.back() == kAnyCallers;
    if (!entry.is_short) by_outermost_[entry.frames.back()].push_back(&item);
    for (const auto& [key, cap] : entry.caps) {
      for (const std::string& label : LabelsOfKey(key)) {
        std::vector<EntryRef>& list = by_label_[label];
        if (list.empty() || list.back() != &item) list.push_back(&item);
      }
    }
  }
}

EntryRef BaselineIndex::Find(const std::string& fingerprint) const {
  const auto entry = baseline_.entries.find(fingerprint);
  return entry == baseline_.entries.end() ? nullptr : &*entry;
}

const std::vector<EntryRef>& BaselineIndex::CappedFor(const std::string& label) const {
  return ListUnder(by_label_, WithoutLostLater(label));
}

const std::vector<EntryRef>& BaselineIndex::EnteredBy(const std::string& function) const {
  return ListUnder(by_outermost_, function);
}

std::set<std::string> MatchCharges(const BaselineIndex& index, const ScopeId& scope,
                                   const std::string& build, std::vector<Charge>& charges) {
  return ScopeMatcher(index, scope, build, charges).Run();
}

}  // namespace leakgate::model
