#include "runtime/core/fault.hpp"

#include <atomic>

namespace leakgate::runtime {
namespace {

std::atomic<const char*> first_cause{nullptr};

}  // namespace

void RecordFault(const char* cause) {
  const char* none = nullptr;
  first_cause.compare_exchange_strong(none, cause);
}

const char* Fault() { return first_cause.load(); }

}  // namespace leakgate::runtime
