#pragma once

#include <string_view>
#include <vector>

#include "model/suppressions/suppression.hpp"
#include "model/values/frame.hpp"

namespace leakgate::model {

struct ResolvedFrame {
  const Frame* frame;
  std::string_view real_module;  // With symbolic links followed, which is how Valgrind sees it.
};

// Whether a rule's lines match the start of the stack, as Valgrind would have named its frames.
bool MatchesValgrindFrames(const std::vector<ValgrindFrame>& lines,
                           const std::vector<ResolvedFrame>& stack);

}  // namespace leakgate::model
