#pragma once

// The parts from which a harness builds its RerunCommand.

#include <string>
#include <string_view>
#include <vector>

#include "model/harnesses/harness.hpp"

namespace leakgate::model {

// Whether running the scope's own test or suite would not reproduce the findings.
bool NeedsWholeRun(const Rerun& rerun);

// The process's arguments, without the program and without leakgate's flags.
std::vector<std::string> OwnArguments(const ProcessInfo& process);
bool HasArgument(const ProcessInfo& process, std::string_view prefix);

// The program, `arguments`, and the flag that makes the findings fail.
std::vector<std::string> CommandWith(const Rerun& rerun, std::vector<std::string> arguments);

// With a backslash before each of the `special` characters.
std::string Escaped(std::string_view name, std::string_view special);

}  // namespace leakgate::model
