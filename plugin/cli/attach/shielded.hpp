#pragma once

#include <functional>
#include <string>

namespace leakgate::cli {

// Runs `work` in a child process with a session of its own, and gives its result. The work is
// finished even if this command is killed or suspended meanwhile, so it cannot leave the target
// stopped or half changed. Throws std::runtime_error if the work throws.
std::string RunShielded(const std::function<std::string()>& work);

}  // namespace leakgate::cli
