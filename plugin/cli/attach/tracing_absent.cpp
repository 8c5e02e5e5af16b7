#include <stdexcept>

#include "cli/attach/tracing.hpp"

namespace leakgate::cli {

void EnterByTracing(const Target& /*target*/, const std::string& /*agent*/) {
  throw std::runtime_error("leakgate uses it only on x86-64");
}

bool WhileThreadsAreStopped(
    const Target& /*target*/,
    const std::function<void(const std::vector<std::uint64_t>&)>& /*work*/) {
  return false;
}

}  // namespace leakgate::cli
