#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace leakgate::cli {

struct CommandEntry {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Command> (*make)();
};

// In the order that --help shows.
std::vector<CommandEntry> Commands();

// Each is defined in the file named after its command.
std::unique_ptr<Command> MakeGateCommand();
std::unique_ptr<Command> MakeBaselineCommand();
std::unique_ptr<Command> MakeReportCommand();
std::unique_ptr<Command> MakeTopCommand();
std::unique_ptr<Command> MakeDiffCommand();
std::unique_ptr<Command> MakeRunCommand();
std::unique_ptr<Command> MakeTestCommand();
std::unique_ptr<Command> MakeAttachCommand();
std::unique_ptr<Command> MakeWatchCommand();

}  // namespace leakgate::cli
