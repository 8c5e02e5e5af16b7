#pragma once

#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/parameters.hpp"

namespace leakgate::cli {

// Stores the arguments after the command's name in the parameters' targets. Returns false if they
// ask for help instead. Throws UsageError.
bool ParseArguments(const Parameters& parameters, std::vector<std::string> arguments);

std::string GeneralHelp(const std::vector<CommandEntry>& commands);
std::string CommandHelp(const CommandEntry& command, const Parameters& parameters);

}  // namespace leakgate::cli
