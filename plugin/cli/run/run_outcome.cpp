#include "cli/run/run_outcome.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>

#include "cli/report_files.hpp"
#include "formats/io/run_protocol.hpp"
#include "formats/io/text_file.hpp"
#include "formats/stored/report_reader.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"
#include "model/verdicts/merger.hpp"

namespace leakgate::cli {
namespace {

using formats::RunEvent;

// What the run's log says of one process id, which stays the same across exec.
struct Process {
  std::string name;
  int unanswered_execs = 0;
  bool has_listener = false;
  std::vector<std::string> failures;
  int reports = 0;
  bool is_unfinished = false;
  std::string excuse;  // Why the process was not checked.
};

using Processes = std::map<std::int64_t, Process>;

void ReadLog(const std::string& path, Processes& processes) {
  const std::string log = formats::ReadFileBytes(path);
  for (const std::string_view record : model::Split(log, '\0')) {
    const std::size_t space = record.find(' ');
    if (space == std::string_view::npos) continue;
    Process& process = processes[std::strtol(&record[1], nullptr, 10)];
    const std::string_view text = record.substr(space + 1);
    switch (static_cast<RunEvent>(record[0])) {
      case RunEvent::kExecutes:
        process.name = model::BaseName(text);
        ++process.unanswered_execs;
        break;
      case RunEvent::kLoaded:
        process.name = text;
        --process.unanswered_execs;
        break;
      case RunEvent::kExecFailed:
        --process.unanswered_execs;
        break;
      case RunEvent::kForked:
        process.name = text;
        break;
      case RunEvent::kHasListener:
        process.has_listener = true;
        break;
      case RunEvent::kFailed:
        process.failures.emplace_back(text);
        break;
    }
  }
}

// A report is named PROGRAM-PID-RANDOM.json.
std::int64_t ProcessOfReport(std::string_view path) {
  const std::vector<std::string_view> parts = model::Split(model::BaseName(path), '-');
  if (parts.size() < 3) return 0;
  return std::strtol(std::string(parts[parts.size() - 2]).c_str(), nullptr, 10);
}

void NoteReport(const model::Report& report, Process& process, RunOutcome& outcome) {
  ++process.reports;
  if (!report.process.enabled) {
    process.excuse = "checking is off (enabled=0)";
  } else if (!report.finished) {
    process.is_unfinished = true;
  }
  if (!report.error.empty()) process.failures.push_back(report.error);
  for (const model::ScopeResult& scope : report.scopes) {
    if (scope.kind != model::ScopeKind::kStartup && !scope.limits.fail_on.empty()) {
      outcome.only_reports = false;
    }
    if (scope.kind == model::ScopeKind::kProgram && scope.status == model::CheckStatus::kSkipped) {
      process.excuse = scope.reason;
    }
    if (scope.status == model::CheckStatus::kInconclusive) {
      process.failures.push_back("the check was inconclusive: " + scope.reason);
    }
  }
}

// Why the process has no verdict, or nothing.
std::string WhyUnchecked(const Process& process, bool is_alive, int signal) {
  if (!process.excuse.empty()) return process.excuse;
  if (process.reports != 0 && !process.is_unfinished && process.unanswered_execs <= 0) return {};
  if (is_alive) return "it is still running";
  if (process.unanswered_execs > 0 && signal == 0) {
    return "it did not load leakgate, or could not say so. It is static or setuid, lost LD_PRELOAD "
           "from its "
           "environment, runs as another user, or failed to start";
  }
  if (process.reports == 0 && process.has_listener) {
    return "it has a listener of its own, which stored no report here";
  }
  if (signal != 0) return fmt::format("it was killed by signal {} ({})", signal, strsignal(signal));
  return "it was killed, ended where no check is safe, or could not write its report, as after a "
         "change of its user or root folder";
}

void Conclude(std::int64_t pid, const Process& process, const EndedProcess& first,
              RunOutcome& outcome) {
  const std::string subject = fmt::format("{} (process {})", process.name, pid);
  for (const std::string& failure :
       std::set<std::string>(process.failures.begin(), process.failures.end())) {
    outcome.errors.push_back(fmt::format("{}: {}", subject, failure));
  }
  if (!process.failures.empty()) return;
  const bool is_first = pid == first.pid;
  const int signal = is_first ? first.signal : 0;
  const std::string cause =
      WhyUnchecked(process, !is_first && kill(static_cast<pid_t>(pid), 0) == 0, signal);
  if (cause.empty()) {
    ++outcome.checked_processes;
    return;
  }
  // Children are killed in the normal course of things, as `yes` is in `yes | head`.
  const bool is_excused =
      !is_first || signal != 0 || !process.excuse.empty() || process.has_listener;
  (is_excused ? outcome.warnings : outcome.errors)
      .push_back(fmt::format("{} was not checked: {}", subject, cause));
}

}  // namespace

RunOutcome ReadRunOutcome(const RunFiles& files, const std::string& name, const EndedProcess& first,
                          const model::Baseline& baseline) {
  Processes processes;
  processes[first.pid].name = name;
  processes[first.pid].unanswered_execs = 1;
  // A process that has only just been forked is not in the log yet.
  for (const pid_t orphan : ListOrphans()) processes[orphan].name = "a child";
  ReadLog(files.log, processes);

  RunOutcome outcome;
  model::MergeOptions options;
  options.baseline = &baseline;
  options.partial = true;
  model::Merger merger(options);
  for (const std::string& path : ListReportFiles(files.reports)) {
    const auto process = processes.find(ProcessOfReport(path));
    if (process == processes.end() || files.older_reports.count(path) != 0) continue;
    try {
      model::Report report = formats::ParseReport(formats::ReadFileBytes(path), path);
      NoteReport(report, process->second, outcome);
      if (!report.finished) outcome.unfinished_reports.push_back(path);
      merger.Add(std::move(report));
    } catch (const model::InputError&) {
      process->second.is_unfinished = true;  // It is still writing its report.
    }
  }
  outcome.summary = std::move(merger).Finish();
  for (const auto& [pid, process] : processes) Conclude(pid, process, first, outcome);
  return outcome;
}

}  // namespace leakgate::cli
