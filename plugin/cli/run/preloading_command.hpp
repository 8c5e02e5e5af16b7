#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "cli/run/run_environment.hpp"
#include "cli/run/run_outcome.hpp"

namespace leakgate::cli {

// What `run` and `test` share: runs a command with the library preloaded, and gives the verdict on
// the reports that its processes write.
class PreloadingCommand : public Command {
 public:
  int Run() final;

 protected:
  void DeclareCommand(Parameters& parameters);
  RunEnvironment& environment() { return environment_; }
  [[nodiscard]] const std::vector<std::string>& command() const { return command_; }

 private:
  [[nodiscard]] virtual std::string_view Name() const = 0;
  // Sets the variables that choose what is checked, and returns whether that is every process.
  // `program` is the path of the command's first word. The library is not yet preloaded.
  virtual bool Select(const std::string& program, const ScratchFolder& scratch) = 0;
  // May add errors and warnings. Returns the text to print before them.
  virtual std::string Review(RunOutcome& outcome, const EndedProcess& first) const = 0;
  virtual void PrintCounts(const RunOutcome& outcome, bool fails, int status) const = 0;

  void PrintWayForward(const RunOutcome& outcome) const;

  std::vector<std::string> command_;
  RunEnvironment environment_;
};

// Each failing cause in full.
std::string DescribeCauses(const model::Summary& summary);

// "no findings", or "2 findings, and 1 accepted, ...".
std::string CountCauses(const model::Summary& summary);

}  // namespace leakgate::cli
