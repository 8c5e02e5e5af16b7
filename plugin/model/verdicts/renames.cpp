#include "model/verdicts/renames.hpp"

#include <algorithm>
#include <list>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace leakgate::model {
namespace {

bool SharesTestsAndSizes(const Baseline& baseline, const BaselineEntry& entry, const Cause& cause,
                         const Summary& summary) {
  std::set<std::string> matched;
  for (const auto& [name, occurrence] : cause.scopes) {
    const Amount& need = occurrence.needed_cap.amount;
    if (IsNothing(need)) continue;
    if (const std::optional<Cap> cap = CapByName(entry, occurrence.scope)) {
      if (!Fills(need, cap->amount)) return false;
      matched.insert(occurrence.scope.key);
    } else if (!Allows(AllowanceFor(baseline, entry, occurrence.scope), need)) {
      // A test that was added since has no cap to compare, but would have passed under the old
      // name.
      return false;
    }
  }
  return !matched.empty() &&
         std::all_of(entry.caps.begin(), entry.caps.end(), [&](const auto& cap) {
           return cap.second.amount.blocks == 0 || matched.count(cap.first) != 0 ||
                  !WasJudged(summary, cap.first, entry.kind);
         });
}

std::ptrdiff_t CountSharedFunctions(const BaselineEntry& entry, const Cause& cause) {
  return std::count_if(entry.frames.begin(), entry.frames.end(), [&](const std::string& name) {
    return std::find(cause.names.begin(), cause.names.end(), name) != cause.names.end();
  });
}

// The entries that nothing reaches, filed by each cap and by each function. A cause is compared
// with a bounded number of them, so that renaming a namespace takes linear time.
class UnreachedEntries {
 public:
  void Add(EntryRef entry) {
    for (const std::string& function : entry->second.frames)
      by_function_[function].push_back(entry);
    for (const auto& [key, cap] : entry->second.caps) {
      for (std::string& label : LabelsOfKey(key)) {
        by_cap_[{std::move(label), cap.amount.blocks,
                 entry->second.blocks_only ? kAnyBytes : cap.amount.bytes}]
            .push_back(entry);
      }
    }
  }

  void Take(EntryRef entry) { taken_.insert(entry); }

  // Some from each list that the cause fits, the shortest lists first.
  std::vector<EntryRef> Candidates(const Cause& cause) {
    constexpr std::size_t kMostFromOneList = 16;
    constexpr std::size_t kMostCandidates = 128;
    std::vector<List*> lists;
    const auto add = [&lists](auto& files, const auto& key) {
      if (const auto list = files.find(key); list != files.end()) lists.push_back(&list->second);
    };
    for (const auto& [name, occurrence] : cause.scopes) {
      const Amount& need = occurrence.needed_cap.amount;
      for (const std::uint64_t bytes : {need.bytes, kAnyBytes})
        add(by_cap_, CapKey{WithoutLostLater(occurrence.scope.label), need.blocks, bytes});
    }
    for (const std::string& function : cause.names) add(by_function_, function);
    std::stable_sort(lists.begin(), lists.end(), [](const List* left, const List* right) {
      return left->size() < right->size();
    });

    std::vector<EntryRef> candidates;
    for (List* list : lists) {
      const std::size_t most = std::min(candidates.size() + kMostFromOneList, kMostCandidates);
      for (auto entry = list->begin(); entry != list->end() && candidates.size() < most;) {
        if (taken_.count(*entry) != 0) {
          entry = list->erase(entry);
        } else {
          candidates.push_back(*entry++);
        }
      }
    }
    return candidates;
  }

 private:
  using List = std::list<EntryRef>;
  using CapKey = std::tuple<std::string, std::uint64_t, std::uint64_t>;  // Label, blocks and bytes.

  std::map<CapKey, List> by_cap_;
  std::unordered_map<std::string, List> by_function_;
  std::unordered_set<EntryRef> taken_;
};

// Whether the baseline has an entry of any sort for it.
bool IsKnown(const Baseline& baseline, const Cause& cause) {
  return baseline.entries.count(cause.fingerprint) != 0 ||
         std::any_of(cause.scopes.begin(), cause.scopes.end(), [](const auto& scope) {
           return scope.second.match.allowance.cap.has_value();
         });
}

}  // namespace

std::map<std::string, std::string> FindRenames(const Baseline& baseline, const Summary& summary) {
  const Baseline keyed = WithPrograms(baseline, summary);
  const std::set<std::string> reached = ReachedEntries(summary);
  UnreachedEntries unreached;
  for (const auto& entry : keyed.entries) {
    if (reached.count(entry.first) == 0) unreached.Add(&entry);
  }
  std::map<std::string, std::string> renames;
  for (const Cause& cause : summary.causes) {
    if (IsKnown(baseline, cause)) continue;
    EntryRef best = nullptr;
    std::ptrdiff_t most_shared = -1;
    for (const EntryRef old : unreached.Candidates(cause)) {
      const std::ptrdiff_t shared = CountSharedFunctions(old->second, cause);
      if (shared > most_shared && old->second.kind == cause.kind &&
          SharesTestsAndSizes(baseline, old->second, cause, summary)) {
        best = old;
        most_shared = shared;
      }
    }
    if (best != nullptr && renames.emplace(cause.fingerprint, best->first).second)
      unreached.Take(best);
  }
  return renames;
}

}  // namespace leakgate::model
