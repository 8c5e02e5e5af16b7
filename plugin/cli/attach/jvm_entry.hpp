#pragma once

#include <string>

#include "cli/attach/target.hpp"

namespace leakgate::cli {

// Has a HotSpot JVM load and start the agent, as `jcmd PID JVMTI.agent_load` does. Throws
// std::runtime_error with the cause.
void EnterJvm(const Target& target, const std::string& agent);

}  // namespace leakgate::cli
