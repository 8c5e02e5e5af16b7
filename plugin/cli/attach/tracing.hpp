#pragma once

// What the command does by ptrace. Call it through RunShielded: the kernel lets every thread go
// when that process ends. The functions throw std::runtime_error with the cause.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cli/attach/target.hpp"

namespace leakgate::cli {

// Has one thread load and start the agent, from a wait in which it holds no lock of the C library.
void EnterByTracing(const Target& target, const std::string& agent);

// Stops every thread but the agent's, and calls `work` with their formats::TracedThread words.
// False if ptrace is refused.
bool WhileThreadsAreStopped(const Target& target,
                            const std::function<void(const std::vector<std::uint64_t>&)>& work);

}  // namespace leakgate::cli
