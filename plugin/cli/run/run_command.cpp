#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/report_files.hpp"
#include "cli/run/run_environment.hpp"
#include "cli/run/run_outcome.hpp"
#include "cli/run/run_process.hpp"
#include "cli/run/run_target.hpp"
#include "cli/terminal.hpp"
#include "formats/console/failure_text.hpp"
#include "formats/console/gate_text.hpp"
#include "formats/io/printable.hpp"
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

std::string Counts(const RunOutcome& outcome) {
  const std::vector<model::Cause>& causes = outcome.summary.causes;
  const auto failing = static_cast<std::size_t>(std::count_if(
      causes.begin(), causes.end(), [](const auto& cause) { return Fails(cause.standing); }));
  std::string text =
      fmt::format("leakgate: {} {} checked, {}", model::FormatCount(outcome.checked_processes),
                  outcome.checked_processes == 1 ? "process" : "processes",
                  failing == 0 ? "no findings" : model::FormatCount(failing, "finding"));
  if (failing != causes.size()) {
    text += fmt::format(", and {} accepted, tolerated or from before main",
                        model::FormatCount(causes.size() - failing));
  }
  return text + ".\n";
}

class RunCommand : public Command {
 public:
  void Declare(Parameters& parameters) override {
    parameters.details =
        "Preloads leakgate into the program and its children, and checks each process when it "
        "ends. The verdict goes to standard error. Exits with 1 for findings, with 2 if a check "
        "could not run, and otherwise with the program's status.";
    parameters.trailing_command = &command_;
    environment_.Declare(parameters);
    parameters.AddExample("leakgate run -- ./converter input.csv", "Fail if it leaks");
    parameters.AddExample("leakgate run -o heap --snapshot-seconds 60 -- ./server",
                          "Keep its report, and a snapshot of each minute for `leakgate diff`");
  }

  int Run() override {
    if (command_.empty()) throw UsageError("give the program to check: leakgate run -- COMMAND");
    const std::string library = FindLibrary();
    const RunTarget target = InspectRunTarget(command_[0], library);
    const ScratchFolder scratch;
    environment_.Apply(library, scratch, target.writes_snapshots);
    const model::Baseline baseline = environment_.baseline().empty()
                                         ? model::Baseline()
                                         : formats::ReadBaseline(environment_.baseline());
    const std::vector<std::string> older = ListReportFiles(environment_.reports());
    const RunFiles files{environment_.log(), environment_.reports(), {older.begin(), older.end()}};

    const EndedProcess first = RunToItsEnd(target.path, command_, environment_.snapshot_signal());
    // If our standard error is a pipe whose reader has exited, we must still return the status.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    const RunOutcome outcome = ReadRunOutcome(files, command_[0], first, baseline);
    const bool fails = HasFailingCause(outcome.summary) && !outcome.only_reports;
    Print(outcome, fails, first.status);
    if (fails) return kFindings;
    return outcome.errors.empty() ? first.status : kUnusable;
  }

 private:
  void Print(const RunOutcome& outcome, bool fails, int status) const {
    std::error_code ignored;
    std::cerr << formats::DescribeFailingCauses(
        outcome.summary, {formats::Palette(ShowsColour(STDERR_FILENO)),
                          std::filesystem::current_path(ignored).string(), ""});
    PrintSome(outcome.warnings, PrintWarning);
    PrintSome(outcome.errors, PrintError);
    if (outcome.checked_processes != 0 || fails) std::cerr << Counts(outcome);
    if (!fails) return;
    if (status != 0) PrintNote(fmt::format("the program's own status was {}", status));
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

  std::vector<std::string> command_;
  RunEnvironment environment_;
};

}  // namespace

std::unique_ptr<Command> MakeRunCommand() { return std::make_unique<RunCommand>(); }

}  // namespace leakgate::cli
