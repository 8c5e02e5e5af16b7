#include "check/explain/exit_clue.hpp"

#include <algorithm>

#include "model/stacks/frame_role.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {

void ExplainDropAtExit(const model::Stack& release, model::Explanation& explanation) {
  const auto exit = std::find_if(release.rbegin(), release.rend(), [](const model::Frame& frame) {
    // The stack of a library's destructor ends in start-up code, which has no unwind tables.
    return model::IsAnyOf(frame.function, {"exit", "__GI_exit", "__cxa_finalize"});
  });
  // The outermost one is the static object's own. GoogleTest's may go on to destroy the user's.
  const auto dropper = std::find_if(exit, release.rend(), [](const model::Frame& frame) {
    const model::FrameRole role = model::RoleOf(frame);
    if (role == model::FrameRole::kUser) {
      return !frame.function.empty() && !model::StartsWith(frame.function, "__");
    }
    return role == model::FrameRole::kStandardLibrary &&
           model::Contains(model::BareName(frame.function), "::~") &&
           !model::Contains(frame.function, "testing::");
  });
  if (dropper == release.rend()) return;
  if (model::RoleOf(*dropper) == model::FrameRole::kUser) {
    explanation.clues.push_back({"Dropped as static objects were destroyed,", {*dropper}});
  } else {
    // Only the template's arguments tell which of the program's objects this is.
    explanation.clues.push_back({"Dropped as static objects were destroyed, in " +
                                     model::ReadableName((*dropper)->function) + ".",
                                 {}});
  }
}

}  // namespace leakgate::check
