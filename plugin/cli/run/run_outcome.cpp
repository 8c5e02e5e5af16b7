#include "cli/run/run_outcome.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "cli/report_files.hpp"
#include "formats/io/text_file.hpp"
#include "formats/stored/report_reader.hpp"
#include "model/values/input_error.hpp"
#include "model/verdicts/merger.hpp"

namespace leakgate::cli {
namespace {

bool CanFail(const model::Report& report) {
  return std::any_of(report.scopes.begin(), report.scopes.end(), [](const auto& scope) {
    return scope.kind != model::ScopeKind::kStartup && !scope.limits.fail_on.empty();
  });
}

void Conclude(const RunFiles& files, std::int64_t pid, const formats::RunProcess& process,
              const EndedProcess& first, RunOutcome& outcome) {
  const std::string subject = fmt::format("{} (process {})", process.name, pid);
  for (const std::string& failure :
       std::set<std::string>(process.failures.begin(), process.failures.end())) {
    outcome.errors.push_back(fmt::format("{}: {}", subject, failure));
  }
  if (!process.failures.empty()) return;
  const bool is_first = pid == first.pid;
  const int signal = is_first ? first.signal : 0;
  const std::string cause =
      formats::WhyUnchecked(process, !is_first && kill(static_cast<pid_t>(pid), 0) == 0, signal);
  if (cause.empty()) {
    ++outcome.checked_processes;
    return;
  }
  if (!process.is_selected && !process.has_listener && process.unanswered_execs <= 0) return;
  // Children are killed in the normal course of things, as `yes` is in `yes | head`.
  bool is_excused = !is_first || signal != 0 || !process.excuse.empty() || process.has_listener;
  // Under `leakgate test`, tests that stop halfway must not pass.
  if (process.has_listener && process.is_unfinished && process.excuse.empty() &&
      first.status == 0 && !files.checks_every_process) {
    is_excused = false;
  }
  (is_excused ? outcome.warnings : outcome.errors)
      .push_back(fmt::format("{} was not checked: {}", subject, cause));
}

}  // namespace

RunOutcome ReadRunOutcome(const RunFiles& files, const std::string& name, const EndedProcess& first,
                          const model::Baseline& baseline) {
  RunOutcome outcome;
  formats::RunProcesses& processes = outcome.processes;
  processes[first.pid].name = name;
  processes[first.pid].unanswered_execs = 1;
  // A process that has only just been forked is not in the log yet.
  for (const pid_t orphan : ListOrphans()) {
    processes[orphan].name = "a child";
    processes[orphan].is_selected = files.checks_every_process;
  }
  formats::ReadRunLog(files.log, processes);

  model::MergeOptions options;
  options.baseline = &baseline;
  options.partial = true;
  model::Merger merger(options);
  for (const std::string& path : ListReportFiles(files.reports)) {
    const auto process = processes.find(formats::ProcessOfReport(path));
    if (process == processes.end() || files.older_reports.count(path) != 0) continue;
    try {
      model::Report report = formats::ParseReport(formats::ReadFileBytes(path), path);
      formats::NoteReport(report, process->second);
      if (!report.process.enabled) outcome.is_turned_off = true;
      if (CanFail(report)) outcome.only_reports = false;
      if (!report.finished) outcome.unfinished_reports.push_back(path);
      merger.Add(std::move(report));
    } catch (const model::InputError&) {
      process->second.is_unfinished = true;  // It is still writing its report.
    }
  }
  outcome.summary = std::move(merger).Finish();
  for (const auto& [pid, process] : processes) Conclude(files, pid, process, first, outcome);
  return outcome;
}

}  // namespace leakgate::cli
