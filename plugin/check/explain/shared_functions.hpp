#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "check/names/stack_names.hpp"

namespace leakgate::check {

// Suggests suppression rules. A rule for a function that much else allocates through, such as a
// library's wrapper for malloc, would silence all of that too. The stacks of the run show which
// functions those are.
class SharedFunctions {
 public:
  explicit SharedFunctions(StackNames& names) : names_(names) {}

  // A LeakSanitizer rule for the innermost of the user's functions that is neither shared nor in
  // what may be a library. Empty if there is none.
  std::string NarrowRule(const model::Stack& frames);

 private:
  using Call = std::pair<runtime::ModuleId, runtime::Address>;

  void IndexNewStacks();
  bool IsShared(const model::Frame& frame);

  StackNames& names_;
  runtime::StackId indexed_ = runtime::kEmptyStack;
  // For each call, by its module's path and its offset, some of the calls that led to it.
  std::unordered_map<std::uint64_t, std::vector<Call>> callers_;
};

}  // namespace leakgate::check
