#include "check/explain/shared_functions.hpp"

#include <algorithm>
#include <set>

#include "model/harnesses/harness.hpp"
#include "model/stacks/cause.hpp"
#include "model/stacks/test_names.hpp"
#include "model/suppressions/suppression.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {
namespace {

constexpr std::size_t kMostCallsKept = 16;
constexpr std::size_t kCallersOfSharedFunction = 3;

std::uint64_t KeyOfCall(const std::string& module, std::uint64_t offset) {
  return std::hash<std::string>()(module) + offset;
}

// A short run may have reached a general allocator from one place only.
bool LooksLikeAllocator(const std::string& function) {
  const std::string name = model::LowerCase(function);
  return model::Contains(name, "alloc") || model::Contains(name, "dup") ||
         model::StartsWith(name, "operator") || model::Contains(name, "operator new");
}

bool IsCFunction(const model::Frame& frame) {
  return frame.language == model::Language::kNative && !model::Contains(frame.function, "(");
}

bool AreInOneNamespace(const model::Frame& callee, const model::Frame& caller) {
  const std::string name = model::BareName(callee.function);
  const std::size_t end = name.find("::");
  return end != std::string::npos &&
         model::StartsWith(model::BareName(caller.function), name.substr(0, end + 2));
}

// How many of the `callers`, innermost first, may be a library's. One that is built with the
// program need not look like a library, so any change of module or language counts as leaving one.
// Below a test, so does a change of file, except within a namespace.
std::ptrdiff_t CountLibraryFrames(const model::CauseOutline& cause,
                                  const std::vector<const model::Frame*>& callers) {
  const bool has_test = cause.test != nullptr && cause.test->function != "main";
  std::size_t count = cause.library_size;
  for (std::size_t at = count + 1; at < callers.size(); ++at) {
    const model::Frame& callee = *callers[at - 1];
    const model::Frame& caller = *callers[at];
    if ((!callee.file.empty() && callee.file == caller.file) || AreInOneNamespace(callee, caller))
      continue;
    const bool leaves_c = IsCFunction(callee) && !IsCFunction(caller);
    // Else the code under test would always pass for a library.
    if (leaves_c || (&caller != cause.test && (has_test || callee.module != caller.module)))
      count = at;
  }
  return static_cast<std::ptrdiff_t>(count);
}

}  // namespace

void SharedFunctions::IndexNewStacks() {
  runtime::stack_depot.KeepAll();
  const runtime::StackId last = [] {
    // Another thread could be filling in a node.
    const runtime::ScopedRuntime in_runtime;
    const runtime::ScopedLock lock(runtime::LockFor(runtime::LockName::kStackDepot));
    return runtime::stack_depot.last();
  }();
  while (indexed_ < last) {
    const runtime::StackNode& node = runtime::stack_depot[++indexed_];
    if (node.module == runtime::kNoModule || node.caller == runtime::kEmptyStack) continue;
    const runtime::StackNode& caller = runtime::stack_depot[node.caller];
    const std::uint64_t offset = node.return_address() - 1 - runtime::GetModule(node.module).bias;
    std::vector<Call>& calls = callers_[KeyOfCall(names_.FileOf(node.module).path, offset)];
    const Call call{caller.module, caller.return_address() - 1};
    if (calls.size() < kMostCallsKept && std::find(calls.begin(), calls.end(), call) == calls.end())
      calls.push_back(call);
  }
}

bool SharedFunctions::IsShared(const model::Frame& frame) {
  const auto calls = callers_.find(KeyOfCall(frame.module, frame.offset));
  if (calls == callers_.end() || calls->second.size() < kCallersOfSharedFunction) return false;
  // Any number of tests can reach one cause.
  std::set<std::string> callers;
  for (const auto& [module, call] : calls->second) {
    const model::Stack& frames = names_.FramesAt(module, call);
    const std::string name = frames.empty() ? "" : model::BareName(frames.front()->function);
    if (!model::AnyHarness(&model::Harness::IsInTestBody, name))
      callers.insert(name.empty() ? std::to_string(call) : name);
  }
  return callers.size() >= kCallersOfSharedFunction;
}

std::string SharedFunctions::NarrowRule(const model::Stack& frames) {
  const model::CauseOutline cause = model::OutlineCause(frames);
  // A rule for a library, the framework or the C library would suppress everyone's leaks.
  if (!cause.names_caller) return {};
  IndexNewStacks();
  std::vector<const model::Frame*> callers = cause.frames;
  if (cause.test != nullptr && callers.back() != cause.test) callers.push_back(cause.test);
  callers.erase(callers.begin(), callers.begin() + CountLibraryFrames(cause, callers));
  for (const model::Frame* frame : callers) {
    const std::string name = model::BareName(frame->function);
    const bool is_test =
        frame == cause.test || model::AnyHarness(&model::Harness::IsInTestBody, name);
    // A name that a framework has numbered changes with the next new test.
    if (name == "main" || model::StableName(frame->function) != name) break;
    if (name.empty() || name == "{lambda}" ||
        (!is_test && (LooksLikeAllocator(name) || IsShared(*frame))))
      continue;
    return model::LsanRuleFor(frame->function);
  }
  return {};
}

}  // namespace leakgate::check
