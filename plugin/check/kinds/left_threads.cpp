#include "check/kinds/left_threads.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/process.hpp"

namespace leakgate::check {
namespace {

struct LeftThread {
  runtime::ThreadId id;
  bool running;
};

void ListLeftThreads(const Scopes& scopes, Scope& scope, runtime::MappedVector<LeftThread>& left) {
  left.Clear();
  const runtime::ScopedRuntime in_runtime;
  runtime::ForEachThreadRecord([&](const runtime::ThreadRecord& record) {
    const bool running = record.stage != runtime::ThreadRecord::Stage::kEnding;
    if ((running || record.joinable) &&
        scopes.Holds({&scope}, runtime::GetThreadHistory(record.id).start_context)) {
      left.Append({record.id, running});
    }
  });
}

}  // namespace

void LetThreadsFinish(Inspector& inspector, Scope& scope) {
  constexpr runtime::Nanoseconds kTimeToFinish = 500 * runtime::kMillisecond;
  runtime::MappedVector<LeftThread> left;
  const runtime::Nanoseconds deadline = runtime::ReadClock() + kTimeToFinish;
  for (;; runtime::Sleep(runtime::kMillisecond)) {
    ListLeftThreads(inspector.scopes, scope, left);
    const bool any_running = std::any_of(left.begin(), left.end(),
                                         [](const LeftThread& thread) { return thread.running; });
    if (!any_running || runtime::ReadClock() >= deadline) break;
  }
}

std::vector<model::Finding> FindLeftThreads(Inspector& inspector, Scope& scope) {
  runtime::MappedVector<LeftThread> left;
  ListLeftThreads(inspector.scopes, scope, left);
  std::vector<model::Finding> findings;
  for (const LeftThread& thread : left) {
    const runtime::ThreadHistory& history = runtime::GetThreadHistory(thread.id);
    if (inspector.IsSuppressed(model::Kind::kThread, history.start_stack)) continue;
    model::Finding& finding = findings.emplace_back(
        inspector.FindingFrom(model::Kind::kThread, {history.start_stack, history.start_context}));
    finding.total = {0, 1};
    finding.notes.push_back(
        fmt::format("The {} {}.", NameOfThread(thread.id),
                    thread.running ? "is still running" : "has ended, and was never joined"));
  }
  return findings;
}

}  // namespace leakgate::check
