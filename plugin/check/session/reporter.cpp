#include "check/session/reporter.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <leakgate/flags.hpp>
#include <utility>

#include "check/inspect/process_arguments.hpp"
#include "formats/io/printable.hpp"
#include "formats/io/this_process.hpp"
#include "formats/stored/baseline_file.hpp"
#include "model/harnesses/harness.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"
#include "model/verdicts/reproduction.hpp"
#include "runtime/stack.hpp"
#include "symbols/build_name.hpp"

namespace leakgate::check {
namespace {

using model::CheckStatus;
using model::ScopeKind;

std::FILE* console = nullptr;

// The Reproduce command for the console. Unlike the one made from a stored report, it repeats the
// --leakgate flags, because the paths in them are valid on this machine.
std::vector<std::string> ReproduceHere(const model::ProcessInfo& process,
                                       const model::ScopeResult& scope,
                                       const model::Verdict& verdict) {
  constexpr std::size_t kFlagPrefix = sizeof("--leakgate_") - 1;
  std::vector<const model::Finding*> failing;
  for (const model::JudgedFinding& group : verdict.groups) {
    if (model::Fails(group.standing)) failing.push_back(&group.finding);
  }
  std::vector<std::string> command = model::ReproduceCommand(process, scope, failing);
  for (const std::string& argument : process.arguments) {
    if (internal::IsOurFlag(argument) &&
        !model::StartsWithAny(std::string_view(argument).substr(kFlagPrefix),
                              {"output", "fail", "children"})) {
      command.push_back(argument);
    }
  }
  if (std::any_of(failing.begin(), failing.end(),
                  [](const model::Finding* finding) { return finding->explanation.lacks_frees; })) {
    command.emplace_back("--leakgate_explain=1");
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
    baseline_.emplace(formats::ReadBaseline(options.baseline));
  }
}

void Reporter::BeginRun(const std::string& harness, const std::string& filter, int rounds) {
  report_.reset();
  counts_ = {};
  last_test_ = {};
  causes_ = {};
  process_.harness = harness;
  process_.enabled = options_.enabled;
  process_.filter = filter;
  process_.repeat = rounds;
  process_.children = options_.children;
  process_.arguments = ProcessArguments();
  if (!process_.arguments.empty()) process_.program = process_.arguments.front();
  const model::Harness& described = model::HarnessNamed(harness);
  if (described.WritesXmlToStandardOutput()) PrintTo(stderr);
  if (filter.empty()) process_.filter = described.FilterIn(process_.arguments);
  process_.shard = formats::ShardOf(described, process_.arguments);
  if (baseline_ || !options_.output.empty()) {
    stored_process_ = formats::DescribeThisProcess(process_);
    stored_process_.build = symbols::BuildName(stored_process_.program);
  }
  if (!options_.output.empty()) report_.emplace(options_.output, stored_process_);
}

void Reporter::SetOrder(int shuffle_seed, bool runs_disabled) {
  process_.shuffle_seed = shuffle_seed;
  process_.runs_disabled = runs_disabled;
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

model::Verdict Reporter::Judge(const model::ScopeResult& scope) const {
  return model::Judge(scope, baseline_ ? &*baseline_ : nullptr, stored_process_);
}

model::Verdict Reporter::StoreAndJudge(const model::ScopeResult& scope) {
  Store([&scope](formats::ReportWriter& report) { report.ScopeFinished(scope); });
  return Judge(scope);
}

model::Verdict Reporter::ScopeFinished(const model::ScopeResult& scope,
                                       std::vector<Failure>& failures) {
  model::Verdict verdict = StoreAndJudge(scope);
  Count(scope, verdict);
  if (verdict.fails) {
    formats::FailureOptions text = TextOptions(scope, verdict);
    text.earlier = &causes_;
    failures.push_back({formats::DescribeFailure(scope, verdict, text), verdict.counted});
  } else if (!verdict.groups.empty()) {
    const std::string note = formats::DescribeNote(scope, verdict, TextOptions(scope, verdict));
    if (!note.empty()) PrintLine(note);
  }
  if (!verdict.groups.empty() && scope.kind != ScopeKind::kStartup && RunsUnderCTest()) {
    PrintLine(formats::CDashMeasurement(verdict));
  }
  // A failure to write the report is no test's fault, so it is reported at the end of the round.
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
            formats::DescribeFailure(scope, verdict, TextOptions(scope, verdict)).message);
}

std::string Reporter::DescribeIfFailing(const model::ScopeResult& scope) const {
  const model::Verdict verdict = Judge(scope);
  return verdict.fails
             ? formats::DescribeFailure(scope, verdict, TextOptions(scope, verdict)).message
             : "";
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
    // A test that runs in several passes, one for each of its sections, counts once.
    if (scope.name != last_test_.name || scope.round != last_test_.round) {
      last_test_ = {scope.name, scope.round, false};
      ++counts_.checked;
    }
    if (leaks && !std::exchange(last_test_.leaks, true)) ++counts_.leaking;
  }
}

formats::FailureOptions Reporter::TextOptions(const model::ScopeResult& scope,
                                              const model::Verdict& verdict) const {
  formats::FailureOptions text;
  text.depth = options_.depth;
  text.source_root = working_directory_;
  text.has_cpp_api = model::HarnessNamed(process_.harness).HasCppTests();
  if (text.has_cpp_api && !process_.program.empty() && scope.kind != ScopeKind::kProgram) {
    text.reproduce = ReproduceHere(process_, scope, verdict);
  }
  return text;
}

std::vector<std::string> Reporter::ReproduceCommand(const model::ScopeResult& scope) const {
  return TextOptions(scope, {}).reproduce;
}

void Reporter::FinishReport(const std::string& error) {
  Store([&error](formats::ReportWriter& report) { report.Finish(error); });
  if (!write_error_.empty()) PrintLine("leakgate: " + std::exchange(write_error_, {}));
}

void Reporter::PrintSummary(const model::Suppressions& suppressions) const {
  // With one test, as under CTest, the list would only repeat its failure.
  const std::string causes = causes_.Describe(working_directory_);
  if (counts_.checked > 1 && !causes.empty()) PrintLine(causes);
  std::string summary =
      fmt::format("leakgate: {} checked, {} leaking, {} skipped, {} inconclusive",
                  model::FormatCount(counts_.checked, "test"), model::FormatCount(counts_.leaking),
                  model::FormatCount(counts_.skipped), model::FormatCount(counts_.inconclusive));
  if (counts_.failures_outside_tests != 0) {
    summary += fmt::format("; {} outside tests",
                           model::FormatCount(counts_.failures_outside_tests, "failure"));
  }
  PrintLine(summary + ".");
  if (options_.chosen_unwinder == runtime::Unwinder::kCompare) {
    PrintLine(fmt::format("leakgate: both unwinders agreed on {}.",
                          model::FormatCount(runtime::ComparedStacks(), "stack")));
  }
  const std::vector<model::SuppressionRule> unused = suppressions.Unused();
  if (unused.size() > 1 && !options_.show_unused) {
    PrintLine(fmt::format("leakgate: {} unused suppressions. LEAKGATE_SHOW_UNUSED=1 lists them.",
                          model::FormatCount(unused.size())));
    return;
  }
  for (const model::SuppressionRule& rule : unused) {
    PrintLine(formats::Printable(
        fmt::format("leakgate: unused suppression {}:{}: {}", rule.file, rule.line, rule.text)));
  }
}

}  // namespace leakgate::check
