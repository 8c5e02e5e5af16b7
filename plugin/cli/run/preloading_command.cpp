#include "cli/run/preloading_command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "cli/output.hpp"
#include "cli/report_files.hpp"
#include "cli/run/run_process.hpp"
#include "cli/run/run_target.hpp"
#include "cli/terminal.hpp"
#include "formats/console/failure_text.hpp"
#include "formats/console/gate_text.hpp"
#include "formats/io/printable.hpp"
#include "formats/io/run_protocol.hpp"
#include "formats/stored/baseline_file.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::cli {
namespace {

void PrintSome(const std::vector<std::string>& messages, void (*print)(std::string_view)) {
  constexpr std::size_t kMostShown = 10;
  for (std::size_t index = 0; index < std::min(messages.size(), kMostShown); ++index) {
    print(formats::Printable(messages[index]));
  }
  if (messages.size() > kMostShown) {
    print("and " + model::FormatCount(messages.size() - kMostShown) + " more");
  }
}

// This command may itself be a test in an outer run, whose choices must not apply to this one.
void LeaveOuterRun() {
  for (const char* variable :
       {formats::kRunLogVariable, formats::kToolFoldersVariable, formats::kCTestFolderVariable,
        formats::kCTestNameVariable, formats::kParentOptionsVariable}) {
    unsetenv(variable);
  }
}

}  // namespace

std::string DescribeCauses(const model::Summary& summary) {
  std::error_code ignored;
  return formats::DescribeFailingCauses(summary,
                                        {formats::Palette(ShowsColour(STDERR_FILENO)),
                                         std::filesystem::current_path(ignored).string(), ""});
}

std::string CountCauses(const model::Summary& summary) {
  const std::vector<model::Cause>& causes = summary.causes;
  const auto failing = static_cast<std::size_t>(std::count_if(
      causes.begin(), causes.end(), [](const auto& cause) { return Fails(cause.standing); }));
  std::string text = failing == 0 ? "no findings" : model::FormatCount(failing, "finding");
  if (failing != causes.size()) {
    text += fmt::format(", and {} accepted, tolerated or from before main",
                        model::FormatCount(causes.size() - failing));
  }
  return text;
}

void PreloadingCommand::DeclareCommand(Parameters& parameters) {
  parameters.trailing_command = &command_;
  environment_.Declare(parameters);
}

int PreloadingCommand::Run() {
  if (command_.empty()) {
    throw UsageError(fmt::format("give the program to check: leakgate {} -- COMMAND", Name()));
  }
  const std::string library = FindLibrary();
  const RunTarget target = InspectRunTarget(command_[0], library);
  const ScratchFolder scratch;
  LeaveOuterRun();
  const bool checks_every_process = Select(target.path, scratch);
  environment_.Apply(library, scratch, target.writes_snapshots);
  const model::Baseline baseline = environment_.baseline().empty()
                                       ? model::Baseline()
                                       : formats::ReadBaseline(environment_.baseline());
  const std::vector<std::string> older = ListReportFiles(environment_.reports());
  const RunFiles files{environment_.log(),
                       environment_.reports(),
                       {older.begin(), older.end()},
                       checks_every_process};

  const EndedProcess first = RunToItsEnd(target.path, command_, environment_.snapshot_signal());
  // If our standard error is a pipe whose reader has exited, we must still return the status.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  RunOutcome outcome = ReadRunOutcome(files, command_[0], first, baseline);
  const bool fails = HasFailingCause(outcome.summary) && !outcome.only_reports;
  std::cerr << Review(outcome, first);
  PrintSome(outcome.warnings, PrintWarning);
  PrintSome(outcome.errors, PrintError);
  PrintCounts(outcome, fails, first.status);
  if (!fails) return outcome.errors.empty() ? first.status : kUnusable;
  PrintWayForward(outcome);
  return kFindings;
}

void PreloadingCommand::PrintWayForward(const RunOutcome& outcome) const {
  const std::string folder =
      environment_.keeps_reports() ? formats::ShellQuote(environment_.reports()) : "DIR";
  PrintNote(fmt::format(
      "to accept what cannot be fixed, use --suppressions, or {}`leakgate baseline {} -o FILE` "
      "and --baseline FILE",
      environment_.keeps_reports() ? "" : "--output DIR, ", folder));
  if (environment_.keeps_reports() && !outcome.unfinished_reports.empty()) {
    PrintNote(
        "`baseline` and `gate` refuse unfinished reports. If those processes do not matter: rm " +
        formats::ShellCommand(outcome.unfinished_reports));
  }
}

}  // namespace leakgate::cli
