#include "formats/inputs/run_processes.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "formats/io/run_protocol.hpp"
#include "formats/io/text_file.hpp"
#include "model/harnesses/harness.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {

void ReadRunLog(const std::string& path, RunProcesses& processes) {
  const std::string log = ReadFileBytes(path);
  for (const std::string_view record : model::Split(log, '\0')) {
    const std::size_t space = record.find(' ');
    if (space == std::string_view::npos) continue;
    RunProcess& process = processes[std::strtol(&record[1], nullptr, 10)];
    const std::string_view text = record.substr(space + 1);
    switch (const auto event = static_cast<RunEvent>(record[0])) {
      case RunEvent::kExecutes:
        process.name = model::BaseName(text);
        ++process.unanswered_execs;
        break;
      case RunEvent::kLoaded:
      case RunEvent::kPassedOver:
        process.name = text;
        process.is_selected = event == RunEvent::kLoaded;
        --process.unanswered_execs;
        break;
      case RunEvent::kExecFailed:
        --process.unanswered_execs;
        break;
      case RunEvent::kForked:
        process.name = text;
        process.is_selected = true;
        break;
      case RunEvent::kInCTest:
        process.ctest_name = text;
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
  return model::ParseNumber<std::int64_t>(parts[parts.size() - 2]).value_or(0);
}

void NoteReport(const model::Report& report, RunProcess& process) {
  ++process.reports;
  if (!report.process.enabled) {
    process.excuse = "checking is off (enabled=0)";
  } else if (!report.finished) {
    process.is_unfinished = true;
  }
  if (!report.error.empty()) process.failures.push_back(report.error);
  const bool is_whole_program = report.process.harness == model::WholeProgram().Name();
  for (const model::ScopeResult& scope : report.scopes) {
    if (is_whole_program && scope.status == model::CheckStatus::kSkipped) {
      process.excuse = scope.reason;
    }
    if (scope.status == model::CheckStatus::kInconclusive) {
      process.failures.push_back("the check was inconclusive: " + scope.reason);
    }
  }
}

std::string WhyUnchecked(const RunProcess& process, bool is_alive, int signal) {
  if (!process.excuse.empty()) return process.excuse;
  if (process.reports != 0 && !process.is_unfinished && process.unanswered_execs <= 0) return {};
  if (is_alive) return "it is still running";
  if (process.unanswered_execs > 0 && signal == 0) {
    return "it did not load leakgate, or could not say so. It is static or setuid, lost LD_PRELOAD "
           "from its environment, runs as another user, or failed to start";
  }
  if (process.reports == 0 && process.has_listener) {
    return "it has a listener of its own, which stored no report here";
  }
  if (signal != 0) return fmt::format("it was killed by signal {} ({})", signal, strsignal(signal));
  return "it was killed, ended where no check is safe, or could not write its report, as after a "
         "change of its user or root folder";
}

}  // namespace leakgate::formats
