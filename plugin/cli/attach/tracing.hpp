#pragma once

// What the command does by ptrace. Call it through RunShielded: the kernel lets every thread go
// when that process ends. The functions throw std::runtime_error with the cause.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/attach/target.hpp"

namespace leakgate::cli {

// Has one thread load and start the agent, from a wait in which it holds no lock of the C library.
void EnterByTracing(const Target& target, const std::string& agent);

// Stops every thread but the agent's, and calls `work` with their formats::TracedThread words.
// Gives the seconds for which they stood still, or nothing if ptrace is refused.
using StoppedWork = std::function<void(const std::vector<std::uint64_t>&)>;
std::optional<double> WhileThreadsAreStopped(const Target& target, const StoppedWork& work);

}  // namespace leakgate::cli
