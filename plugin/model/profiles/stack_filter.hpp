#pragma once

#include <string>
#include <vector>

#include "model/profiles/profile.hpp"

namespace leakgate::model {

// Extended regular expressions, searched for in each frame's function, `file:line` and module name.
struct StackFilter {
  std::vector<std::string> focus;   // If any are given, keeps only stacks with a matching frame.
  std::vector<std::string> ignore;  // Drops stacks with a matching frame. Overrides `focus`.
  std::vector<std::string> hide;    // Drops matching frames. Their callers take their bytes.

  [[nodiscard]] bool empty() const { return focus.empty() && ignore.empty() && hide.empty(); }
};

// Throws InputError for a pattern that is not valid.
void ApplyFilter(const StackFilter& filter, Profile& profile);

}  // namespace leakgate::model
