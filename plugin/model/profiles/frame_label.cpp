#include "model/profiles/frame_label.hpp"

#include "model/stacks/user_stack.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

// A dump's names can be any text, and only a C++ signature may be taken apart.
bool IsSignature(const Frame& frame) {
  if (frame.language != Language::kNative) return false;
  if (StartsWith(frame.symbol, "_Z") || Contains(frame.function, ") [clone ")) return true;
  for (const char* ending : {")", ") const", ") &", ") &&", ") const &"}) {
    if (EndsWith(frame.function, ending)) return frame.function[0] != '<';
  }
  return false;
}

std::string Label(const Frame& frame, std::string (*shorten)(std::string_view)) {
  if (frame.function.empty()) return frame.symbol.empty() ? ModuleAndOffset(frame) : frame.symbol;
  const std::string label = IsSignature(frame) ? shorten(frame.function) : "";
  return label.empty() ? frame.function : label;
}

}  // namespace

std::string FullLabel(const Frame& frame) { return Label(frame, ReadableName); }

std::string ShortLabel(const Frame& frame) { return Label(frame, BareName); }

}  // namespace leakgate::model
