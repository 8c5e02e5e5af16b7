#include "model/stacks/test_names.hpp"

#include <algorithm>
#include <utility>

#include "model/harnesses/harness.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {

std::string StableName(std::string_view function) {
  std::string name = BareName(function);
  for (const Harness* harness : AllHarnesses()) name = harness->StableName(std::move(name));
  return name;
}

bool IsGeneratedTestBody(std::string_view name) {
  return name == kNumberedTestBody || StartsWith(name, kNamedTestBody);
}

void NameTestBodies(Stack& frames, const std::string& test) {
  const std::string body = std::string(kNamedTestBody) + test + "\")";
  for (SharedFrame& frame : frames) {
    if (StableName(frame->function) != kNumberedTestBody) continue;
    const bool is_lambda = Contains(BareName(frame->function), "{lambda}");
    frame.Edit().function = is_lambda ? body + "::{lambda}" : body;
  }
  // A test with a fixture is a member function, and a second function calls it.
  const auto repeats = [&body](const Frame& inner, const Frame& outer) {
    return inner.function == body && outer.function == body;
  };
  frames.erase(std::unique(frames.begin(), frames.end(), repeats), frames.end());
}

}  // namespace leakgate::model
