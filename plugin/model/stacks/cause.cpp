#include "model/stacks/cause.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "model/harnesses/harness.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/stacks/test_names.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

constexpr std::size_t kSiteDepth = 3;
// Stands for a test whose frame a tail call has removed.
constexpr std::string_view kVanishedTest = "{test}";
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

struct Call {
  const Frame* frame;
  std::string name;
  bool is_test = false;
};

// An update of a library changes its functions, and every offset in a stripped one. Only what every
// build shows may decide here, which rules out source paths.
std::vector<Call> CallsOutsideInstalledLibraries(const StackOutline& outline) {
  std::vector<Call> calls;
  if (!outline.has_user_frames) return calls;
  for (auto outer = outline.frames.rbegin(); outer != outline.frames.rend(); ++outer) {
    const Frame& frame = **outer;
    const bool is_stripped_library =
        frame.function.empty() && !calls.empty() && frame.module != calls.front().frame->module;
    if (!IsInInstalledLibrary(frame) && !is_stripped_library)
      calls.push_back({&frame, CauseName(frame)});
  }
  std::reverse(calls.begin(), calls.end());
  return calls;
}

// Marks the test's own frames, and drops those that called it.
void MarkTest(const StackOutline& outline, std::vector<Call>& calls) {
  for (Call& call : calls) call.is_test = IsInTestBody(call.name);
  const auto body =
      std::find_if(calls.rbegin(), calls.rend(), [](const Call& call) { return call.is_test; });
  if (body != calls.rend()) {
    calls.erase(body.base(), calls.end());
  } else if (outline.reaches_runner && !calls.empty() &&
             calls.back().frame->language == Language::kJava) {
    calls.back().is_test = true;
  } else {
    for (auto call = calls.rbegin();
         call != calls.rend() && IsEntryPoint(call->name, outline.runner); ++call)
      call->is_test = true;
  }
}

// Recursion, thunks and split functions repeat a name as often as the input and the optimiser like.
bool AddOnce(const Frame* frame, std::string name, CauseOutline& cause) {
  if (std::find(cause.names.begin(), cause.names.end(), name) != cause.names.end()) return false;
  cause.names.push_back(std::move(name));
  cause.frames.push_back(frame);
  return true;
}

CauseOutline CauseWithoutUser(const StackOutline& outline) {
  CauseOutline cause;
  if (outline.reaches_runner) {
    AddOnce(outline.frames.front(), std::string(kVanishedTest), cause);
  } else {
    const bool has_names = std::any_of(outline.frames.begin(), outline.frames.end(),
                                       [](const Frame* frame) { return !frame->function.empty(); });
    for (const Frame* frame : outline.frames) {
      if (!has_names || !frame->function.empty()) AddOnce(frame, CauseName(*frame), cause);
    }
  }
  cause.site_size = cause.library_size = cause.names.size();
  return cause;
}

}  // namespace

CauseOutline OutlineCause(const Stack& frames) {
  const StackOutline outline = Outline(frames);
  std::vector<Call> calls = CallsOutsideInstalledLibraries(outline);
  if (calls.empty()) return CauseWithoutUser(outline);
  MarkTest(outline, calls);

  CauseOutline cause;
  if (calls.back().is_test) cause.test = calls.back().frame;
  std::size_t users = 0;
  for (Call& call : calls) {
    if ((call.is_test && users != 0) || !AddOnce(call.frame, std::move(call.name), cause)) continue;
    if (users < kSiteDepth) cause.site_size = cause.names.size();
    if (call.is_test || !LooksLikeLibrary(*call.frame, cause.test)) {
      ++users;
    } else {
      cause.library_size = cause.names.size();
    }
  }
  const bool is_cut_short =
      cause.test == nullptr && !outline.reaches_runner && RoleOf(frames.back()) == FrameRole::kUser;
  cause.names_caller = users != 0 && !is_cut_short;
  return cause;
}

std::vector<std::string> FunctionsBelowTest(std::vector<std::string> names) {
  const auto is_test = [](const std::string& name) {
    return name == kVanishedTest || IsInTestBody(name) || IsEntryPoint(name, nullptr);
  };
  names.erase(std::remove_if(names.begin(), names.end(), is_test), names.end());
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::vector<std::string> ShortCause(const Stack& frames) {
  StackOutline outline = Outline(frames);
  DropJnaFrames(outline.frames);
  std::vector<std::string> names;
  for (const Frame* frame : outline.frames) {
    // Recursion, thunks and split functions repeat a name as often as the optimiser likes.
    std::string name = CauseName(*frame);
    if (names.empty() || names.back() != name) names.push_back(std::move(name));
  }
  if (!names.empty()) {
    names.resize(std::clamp<std::size_t>(CountBelowTest(names, outline), 1, kSiteDepth));
  }
  return names;
}

std::vector<std::string> UpgradeShortCause(std::vector<std::string> names) {
  for (std::string& name : names) {
    for (const Harness* harness : AllHarnesses()) name = harness->StableName(std::move(name));
  }
  const auto body = std::find_if(names.begin(), names.end(), IsInTestBody);
  if (body != names.end()) names.erase(body == names.begin() ? body + 1 : body, names.end());
  return names;
}

}  // namespace leakgate::model
