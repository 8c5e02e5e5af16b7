#include <fmt/format.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run/preloading_command.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::cli {
namespace {

class RunCommand : public PreloadingCommand {
 public:
  void Declare(Parameters& parameters) override {
    parameters.details =
        "Preloads leakgate into the program and its children, and checks each process when it "
        "ends. The verdict goes to standard error. Exits with 1 for findings, with 2 if a check "
        "could not run, and otherwise with the program's status.";
    DeclareCommand(parameters);
    environment().DeclareSnapshots(parameters);
    parameters.AddExample("leakgate run -- ./converter input.csv", "Fail if it leaks");
    parameters.AddExample("leakgate run -o heap --snapshot-seconds 60 -- ./server",
                          "Keep its report, and a snapshot of each minute for `leakgate diff`");
  }

 private:
  std::string_view Name() const override { return "run"; }

  bool Select(const std::string& /*program*/, const ScratchFolder& /*scratch*/) override {
    return true;
  }

  std::string Review(RunOutcome& outcome, const EndedProcess& /*first*/) const override {
    return DescribeCauses(outcome.summary);
  }

  void PrintCounts(const RunOutcome& outcome, bool fails, int status) const override {
    if (outcome.checked_processes == 0 && !fails) return;
    std::cerr << fmt::format(
        "leakgate: {} {} checked, {}.\n", model::FormatCount(outcome.checked_processes),
        outcome.checked_processes == 1 ? "process" : "processes", CountCauses(outcome.summary));
    if (fails && status != 0) PrintNote(fmt::format("the program's own status was {}", status));
  }
};

}  // namespace

std::unique_ptr<Command> MakeRunCommand() { return std::make_unique<RunCommand>(); }

}  // namespace leakgate::cli
