#pragma once

// One bug, one message: the console folds the stacks that share a site into one group, and shows a
// site in full only once in a run. See model::CauseOutline.

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/console/finding_text.hpp"
#include "model/verdicts/verdict.hpp"

namespace leakgate::formats {

struct FoldedGroup {
  model::JudgedFinding group;  // The largest stack, with the amounts of all.
  std::size_t other_paths = 0;
  // Those of the other paths that are other causes, one for each fingerprint.
  std::map<std::string, const model::JudgedFinding*> other_causes;
  std::string key;
};

// Largest first. Stacks fold only if the lines of their site agree too. A group has the clues of
// all.
std::vector<FoldedGroup> FoldBySite(const std::vector<const model::JudgedFinding*>& groups);

// The causes that have failed a scope so far.
class FailedCauses {
 public:
  // Null unless the cause has been shown in full under another scope.
  [[nodiscard]] const std::string* ShownUnder(const FoldedGroup& folded,
                                              const std::string& scope_label) const;
  void Add(const FoldedGroup& folded, const std::string& scope_label, bool is_shown_in_full);

  // Each site with its scopes, for the end of the run. Empty if there is none.
  [[nodiscard]] std::string Describe(const std::string& source_root) const;

 private:
  struct Site {
    model::Kind kind = model::Kind::kLost;
    std::set<std::string> fingerprints;
    model::Stack frames;
    // By scope, and then by FoldedGroup::key, so that a repeated scope counts once.
    std::map<std::string, std::map<std::string, model::Amount>> scopes;
  };

  std::map<std::string, Site> sites_;  // By kind and function names.
  std::map<std::string, std::string>
      shown_under_;  // By FoldedGroup::key and what the clues point to.
};

}  // namespace leakgate::formats
