#pragma once

#include <string>
#include <vector>

namespace leakgate::check {

// The command line that the process was started with, whatever the program has done to argv since.
std::vector<std::string> ProcessArguments();

// Empty if the folder has been removed.
std::string WorkingDirectory();

}  // namespace leakgate::check
