#include <algorithm>
#include <csignal>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"

namespace leakgate::cli {
namespace {

int RunCommand(const CommandEntry& entry, const std::vector<std::string>& arguments) {
  const std::unique_ptr<Command> command = entry.make();
  Parameters parameters;
  command->Declare(parameters);
  try {
    if (ParseArguments(parameters, arguments)) return command->Run();
  } catch (const UsageError& error) {
    PrintError(std::string(error.what()) + "\nSee `leakgate " + std::string(entry.name) +
               " --help`.");
    return kUnusable;
  }
  WriteOutput(kStandardOutput, CommandHelp(entry, parameters));
  return kSuccess;
}

int Dispatch(std::vector<std::string> arguments) {
  if (arguments.empty()) {
    PrintError("no command given\n\n" + GeneralHelp(Commands()));
    return kUnusable;
  }
  if (arguments[0] == "help" && arguments.size() > 1) arguments = {arguments[1], "--help"};
  const std::string& first = arguments[0];
  if (first == "help" || first == "--help" || first == "-h") {
    WriteOutput(kStandardOutput, GeneralHelp(Commands()));
    return kSuccess;
  }
  if (first == "--version" || first == "-V") {
    WriteOutput(kStandardOutput, "leakgate " LEAKGATE_VERSION "\n");
    return kSuccess;
  }
  for (const CommandEntry& entry : Commands()) {
    if (entry.name == first) return RunCommand(entry, {arguments.begin() + 1, arguments.end()});
  }
  PrintError("unknown command '" + first + "'\nSee `leakgate --help`.");
  return kUnusable;
}

}  // namespace
}  // namespace leakgate::cli

int main(int argc, char** argv) {
  namespace cli = leakgate::cli;
  // Makes a file size limit a write error like any other. Unlike SIG_IGN, a handler is not
  // inherited by the programs that `run` and `watch` start.
  static_cast<void>(std::signal(SIGXFSZ, [](int) {}));
  try {
    const int status = cli::Dispatch({argv + std::min(argc, 1), argv + argc});
    cli::FlushStandardOutput();
    return status;
  } catch (const std::bad_alloc&) {
    cli::PrintError("out of memory");
  } catch (const std::exception& error) {
    cli::PrintError(error.what());
  }
  return cli::kUnusable;
}
