#pragma once

// One bug, one message: the console folds the stacks of a cause into one group, and shows a cause
// in full only once in a run.

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "formats/console/finding_text.hpp"
#include "model/verdicts/verdict.hpp"

namespace leakgate::formats {

struct FoldedGroup {
  model::JudgedFinding group;  // The largest stack, with the amounts of all.
  std::size_t other_paths = 0;
  std::string key;
};

// Largest first. A fingerprint ignores lines, so stacks fold only if the lines of their cause
// agree too, and the clues do not point to different bugs.
std::vector<FoldedGroup> FoldByCause(const std::vector<const model::JudgedFinding*>& groups);

// The causes that have failed a scope so far.
class FailedCauses {
 public:
  // Null unless the cause has been shown in full under another scope.
  [[nodiscard]] const std::string* ShownUnder(const FoldedGroup& folded,
                                              const std::string& scope_label) const;
  void Add(const FoldedGroup& folded, const std::string& scope_label, bool is_shown_in_full);

  // Each cause with its scopes, for the end of the run. Empty if there is none.
  [[nodiscard]] std::string Describe(const std::string& source_root) const;

 private:
  struct Cause {
    model::Kind kind = model::Kind::kLost;
    std::string fingerprint;
    model::Stack frames;
    std::map<std::string, model::Amount> scopes;
    std::string shown_under;
  };

  std::map<std::string, Cause> causes_;  // By FoldedGroup::key.
};

}  // namespace leakgate::formats
