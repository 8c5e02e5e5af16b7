#include "check/session/reporter.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <leakgate/flags.hpp>
#include <utility>

#include "check/inspect/process_arguments.hpp"
#include "formats/baseline_file.hpp"
#include "formats/printable.hpp"
#include "model/byte_size.hpp"
#include "model/input_error.hpp"
#include "model/text.hpp"
#include "runtime/heap/origin.hpp"

namespace leakgate::check {
namespace {

using model::CheckStatus;
using model::ScopeKind;

std::FILE* console = nullptr;

std::vector<std::string> ReproduceCommand(const model::ScopeResult& scope) {
  const std::vector<std::string> arguments = ProcessArguments();
  if (arguments.empty()) return {};
  std::vector<std::string> command{arguments.front()};
  // A block that is lost later, or that grows, needs the rest of the run too.
  const bool alone = !scope.lost_later && scope.kind != ScopeKind::kEnvironment;
  for (const std::string& argument : arguments) {
    const bool matters =
        internal::IsOurFlag(argument) ||
        model::StartsWithAny(argument, {"--gtest_repeat", "--gtest_also_run_disabled_tests"}) ||
        (!alone && model::StartsWithAny(
                       argument, {"--gtest_filter", "--gtest_shuffle", "--gtest_random_seed"}));
    if (matters && !model::StartsWith(argument, "--leakgate_output")) command.push_back(argument);
  }
  if (alone && !scope.name.empty()) {
    command.push_back("--gtest_filter=" + scope.name +
                      (scope.kind == ScopeKind::kSuite ? ".*" : ""));
  }
  return command;
}

bool RunsUnderCTest() {
  return std::getenv("DASHBOARD_TEST_FROM_CTEST") != nullptr ||
         std::getenv("CTEST_INTERACTIVE_DEBUG_MODE") != nullptr;
}

}  // namespace

void PrintTo(std::FILE* stream) { console = stream; }

void PrintLine(const std::string& line) {
  std::FILE* stream = console != nullptr ? console : stdout;
  std::fwrite(line.data(), 1, line.size(), stream);
  std::fputc('\n', stream);
  std::fflush(stream);
}

void Reporter::Configure(const Options& options) {
  options_ = options;
  working_directory_ = WorkingDirectory();
  baseline_.reset();
  if (options.enabled && !options.baseline.empty()) {
    baseline_ = formats::ReadBaseline(options.baseline);
  }
}

void Reporter::BeginRun(const std::string& harness, const std::string& filter, int rounds) {
  harness_ = harness;
  counts_ = {};
  if (options_.output.empty()) return;
  model::ProcessInfo process = formats::DescribeThisProcess();
  process.harness = harness;
  process.enabled = options_.enabled;
  process.filter = filter;
  process.repeat = rounds;
  report_.emplace(options_.output, process);
}

// After a failed write the report stays unfinished, so the gate does not trust it.
template <typename Write>
void Reporter::Store(Write write) {
  try {
    if (report_) write(*report_);
  } catch (const model::InputError& error) {
    write_error_ = error.what();
    report_.reset();
  }
}

void Reporter::ScopeStarted(const model::ScopeResult& scope) {
  Store([&scope](formats::ReportWriter& report) { report.ScopeStarted(scope.kind, scope.name); });
}

model::Verdict Reporter::StoreAndJudge(const model::ScopeResult& scope) {
  Store([&scope](formats::ReportWriter& report) { report.ScopeFinished(scope); });
  return model::Judge(scope, baseline_ ? &*baseline_ : nullptr);
}

model::Verdict Reporter::ScopeFinished(const model::ScopeResult& scope,
                                       std::vector<Failure>& failures) {
  model::Verdict verdict = StoreAndJudge(scope);
  Count(scope, verdict);
  if (verdict.fails) {
    failures.push_back(
        {formats::DescribeFailure(scope, verdict, TextOptions(scope)), verdict.counted});
  } else if (!verdict.groups.empty()) {
    const std::string note = formats::DescribeNote(scope, verdict, TextOptions(scope));
    if (!note.empty()) PrintLine(note);
  }
  if (!verdict.groups.empty() && scope.kind != ScopeKind::kStartup && RunsUnderCTest()) {
    PrintLine(formats::CDashMeasurement(verdict));
  }
  // The report is no test's fault, so the round's end takes the blame.
  if (scope.kind == ScopeKind::kEnvironment && !write_error_.empty()) {
    failures.push_back({{"", 0, "leakgate: " + std::exchange(write_error_, {})}, {}});
    ++counts_.failures_outside_tests;
  }
  return verdict;
}

void Reporter::AddToFailedScope(const model::ScopeResult& scope) {
  const model::Verdict verdict = StoreAndJudge(scope);
  if (!verdict.fails) return;
  PrintLine("Note: there is more to a failure above.\n" +
            formats::DescribeFailure(scope, verdict, TextOptions(scope)).message);
}

void Reporter::Count(const model::ScopeResult& scope, const model::Verdict& verdict) {
  if (scope.kind == ScopeKind::kStatement) {
    statement_leaked_ |= verdict.leaks;
    return;
  }
  const bool leaks = std::exchange(statement_leaked_, false) || verdict.leaks;
  if (scope.kind != ScopeKind::kTest || scope.lost_later) {
    if (verdict.fails) ++counts_.failures_outside_tests;
  } else if (scope.status == CheckStatus::kInconclusive) {
    ++counts_.inconclusive;
  } else if (scope.status == CheckStatus::kSkipped) {
    ++counts_.skipped;
  } else {
    ++counts_.checked;
    if (leaks) ++counts_.leaking;
  }
}

formats::FailureOptions Reporter::TextOptions(const model::ScopeResult& scope) const {
  formats::FailureOptions text;
  text.depth = options_.depth;
  text.source_root = working_directory_;
  text.junit = harness_ == "junit";
  if (harness_ == "gtest") text.reproduce = ReproduceCommand(scope);
  return text;
}

void Reporter::FinishReport(const std::string& error) {
  Store([&error](formats::ReportWriter& report) { report.Finish(error); });
  report_.reset();
  if (!write_error_.empty()) PrintLine("leakgate: " + std::exchange(write_error_, {}));
}

void Reporter::PrintSummary(const model::Suppressions& suppressions) const {
  std::string summary =
      fmt::format("leakgate: {} checked, {} leaking, {} skipped, {} inconclusive",
                  model::FormatCount(counts_.checked, "test"), model::FormatCount(counts_.leaking),
                  model::FormatCount(counts_.skipped), model::FormatCount(counts_.inconclusive));
  if (counts_.failures_outside_tests != 0) {
    summary += fmt::format("; {} outside tests",
                           model::FormatCount(counts_.failures_outside_tests, "failure"));
  }
  PrintLine(summary + ".");
  if (options_.unwinder == runtime::Unwinder::kCompare) {
    PrintLine(fmt::format("leakgate: both unwinders agreed on {}.",
                          model::FormatCount(runtime::ComparedStacks(), "stack")));
  }
  for (const model::SuppressionRule& rule : suppressions.Unused()) {
    PrintLine(formats::Printable(
        fmt::format("leakgate: unused suppression {}:{}: {}", rule.file, rule.line, rule.text)));
  }
}

}  // namespace leakgate::check
