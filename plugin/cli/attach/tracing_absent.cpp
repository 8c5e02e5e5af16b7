#include <stdexcept>

#include "cli/attach/tracing.hpp"

namespace leakgate::cli {

void EnterByTracing(const Target& /*target*/, const std::string& /*agent*/) {
  throw std::runtime_error("leakgate uses it only on x86-64");
}

std::optional<double> WhileThreadsAreStopped(const Target& /*target*/,
                                             const StoppedWork& /*work*/) {
  return std::nullopt;
}

}  // namespace leakgate::cli
