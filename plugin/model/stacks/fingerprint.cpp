#include "model/stacks/fingerprint.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "model/harnesses/harness.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/stacks/test_names.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

constexpr std::size_t kCauseDepth = 3;
constexpr std::string_view kStaticInitializer = "{static initializer}";

// javac numbers lambdas and anonymous classes in source order, as in `Pool$2.lambda$close$0`. An
// unrelated edit would change those numbers, and with them the fingerprint.
std::string WithoutJavaNumbers(std::string_view method) {
  std::string name;
  for (const char letter : method) {
    if (letter < '0' || letter > '9' || !EndsWith(name, "$")) name += letter;
  }
  return name;
}

std::string CauseName(const Frame& frame) {
  if (frame.language == Language::kJava) return WithoutJavaNumbers(frame.function);
  if (frame.function.empty()) {
    Frame place = frame;
    if (!frame.module_id.empty()) place.module = frame.module_id;
    return ModuleAndOffset(place);
  }
  if (StartsWithAny(frame.function, {"_GLOBAL__sub_I_", "__static_initialization_and_destruction_",
                                     "__cxx_global_var_init"})) {
    return std::string(kStaticInitializer);
  }
  return StableName(frame.function);
}

bool IsInTestBody(std::string_view name) {
  return IsGeneratedTestBody(name) || AnyHarness(&Harness::IsInTestBody, name);
}

// main, static initialisers and fixture functions are left out of a cause, as the test body is:
// they only say who reached the bug, and a tail call can remove their frames.
bool IsEntryPoint(std::string_view name, const Harness* runner) {
  return IsAnyOf(name.substr(name.rfind(':') + 1), {"main", kStaticInitializer}) ||
         AnyHarness(&Harness::IsFixtureFunction, name) ||
         (runner != nullptr && runner->IsEntryPoint(name));
}

// How many of the names, innermost first, are functions that the test called.
std::size_t CountBelowTest(const std::vector<std::string>& names, const StackOutline& outline) {
  const auto body = std::find_if(names.begin(), names.end(), IsInTestBody);
  if (body != names.end()) return body - names.begin();
  std::size_t count = names.size();
  if (outline.reaches_runner && outline.frames.back()->language == Language::kJava) {
    return count - 1;
  }
  while (count > 0 && IsEntryPoint(names[count - 1], outline.runner)) --count;
  return count;
}

// Every call through JNA passes the same frames, so they would crowd out those that tell leaks
// apart.
void DropJnaFrames(std::vector<const Frame*>& frames) {
  const auto is_jnas = [](const Frame* frame) { return IsJnaName(frame->function); };
  if (std::all_of(frames.begin(), frames.end(), is_jnas)) return;
  frames.erase(std::remove_if(frames.begin(), frames.end(), is_jnas), frames.end());
}

}  // namespace

std::vector<std::string> CauseFrames(const Stack& frames) {
  StackOutline outline = Outline(frames);
  DropJnaFrames(outline.frames);
  std::vector<std::string> names;
  for (const Frame* frame : outline.frames) {
    // Recursion, thunks and split functions repeat a name as often as the optimiser likes.
    std::string name = CauseName(*frame);
    if (names.empty() || names.back() != name) names.push_back(std::move(name));
  }
  if (!names.empty()) {
    names.resize(std::clamp<std::size_t>(CountBelowTest(names, outline), 1, kCauseDepth));
  }
  return names;
}

std::vector<std::string> UpgradeCause(std::vector<std::string> names) {
  for (std::string& name : names) {
    for (const Harness* harness : AllHarnesses()) name = harness->StableName(std::move(name));
  }
  const auto body = std::find_if(names.begin(), names.end(), IsInTestBody);
  if (body != names.end()) names.erase(body == names.begin() ? body + 1 : body, names.end());
  return names;
}

// 64-bit FNV-1a.
std::uint64_t StableHash(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return hash;
}

std::string FingerprintOfCause(Kind kind, const std::vector<std::string>& cause_frames) {
  std::string lines = std::string(KindName(kind)) + "\n";
  for (const std::string& name : cause_frames) lines.append(name).append("\n");
  std::uint64_t hash = StableHash(lines);
  hash ^= hash >> 48U;

  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text(12, '0');
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, hash >>= 4U) {
    *digit = kDigits[hash & 0xFU];
  }
  return text;
}

}  // namespace leakgate::model
