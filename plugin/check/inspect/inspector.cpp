#include "check/inspect/inspector.hpp"

#include <fmt/format.h>

#include "check/inspect/jvm_support.hpp"
#include "model/stacks/test_names.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/text.hpp"
#include "runtime/record.hpp"

namespace leakgate::check {
namespace {

std::string Starter(const model::ScopeResult& scope) {
  switch (scope.kind) {
    case model::ScopeKind::kTest:
      return "test " + scope.name;
    case model::ScopeKind::kSuite:
      return "the set-up of suite " + scope.name;
    case model::ScopeKind::kEnvironment:
      return "a global environment";
    default:
      return "the program";
  }
}

}  // namespace

model::Frame NameJavaFrame(std::uint32_t java_frame) {
  return TheJvmSupport().NameFrame(java_frame);
}

std::string NameOfThread(runtime::ThreadId thread) {
  const runtime::ThreadHistory& history = runtime::GetThreadHistory(thread);
  const runtime::TaskName name =
      history.last_name[0] != '\0' ? history.last_name : runtime::ReadTaskStatus(history.tid).name;
  const std::string text = fmt::format("thread {}", history.tid);
  return name[0] == '\0' ? text : fmt::format("{} \"{}\"", text, name.data());
}

std::string Inspector::DescribeThread(runtime::ThreadId thread) {
  const runtime::ThreadHistory& history = runtime::GetThreadHistory(thread);
  std::string text = NameOfThread(thread);
  if (history.start_context == runtime::kNoContext) return text;

  text += fmt::format(", which {} started", Starter(scopes.Of(history.start_context).result));
  if (const model::Frame* place = model::UserLocation(names.Frames(history.start_stack))) {
    text += fmt::format(" at {}:{}", model::BaseName(place->file), place->line);
  }
  return text;
}

model::Finding Inspector::FindingFrom(model::Kind kind, runtime::Origin origin) {
  model::Finding finding;
  finding.kind = kind;
  finding.frames = names.Name(origin.stack);
  explainer.ExplainStack(finding);
  const model::ScopeResult& scope = scopes.Of(origin.context).result;
  if (scope.kind == model::ScopeKind::kTest) model::NameTestBodies(finding.frames, scope.name);
  if (!ctest_name.empty() && ctest_name != scope.name) {
    finding.notes.push_back(fmt::format("In the CTest test {}.", ctest_name));
  }
  const runtime::ThreadId thread = runtime::GetContext(origin.context).thread;
  if (thread == scopes.Of(origin.context).thread) return finding;
  finding.notes.push_back(fmt::format("On {}.", DescribeThread(thread)));
  // Follow the chain of threads that started one another, and note each other test that started
  // one.
  for (runtime::ContextId start = runtime::GetThreadHistory(thread).start_context;
       start != runtime::kNoContext;
       start = runtime::GetThreadHistory(runtime::GetContext(start).thread).start_context) {
    const model::ScopeResult& starter = scopes.Of(start).result;
    if (starter.kind == model::ScopeKind::kTest &&
        starter.name != scopes.Of(origin.context).result.name) {
      finding.thread_starters.insert(starter.name);
    }
  }
  return finding;
}

bool Inspector::IsSuppressed(model::Kind kind, runtime::StackId stack) {
  return !suppressions.empty() &&
         suppressions.Match(names.Frames(stack), kind) != model::Suppressed::kNo;
}

}  // namespace leakgate::check
