#pragma once

#include <sys/types.h>

#include <cstdint>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Memory where a flood fill starts: it keeps blocks alive without having to be reachable itself.
struct Root {
  enum class Kind : std::uint8_t {
    kGlobals,
    kStack,
    kRegisters,
    kThreadLocals,
    kThreadInTransit,  // The argument of a thread yet to end, or the result of one not joined.
    kDeclared,         // By ScopedRoot.
    kGiven,            // ScanRequest::given_roots.
    kMapping,
    kIgnoredBlock,
    kLoaderBlock,
    kOlderBlock,  // Older than the suspects, and written since they were allocated.
    kKernel,      // See AddKernelPointers.
    kUnaligned,   // One pointer, in a root or in a reachable block.
  };

  Kind kind;
  Range extent;
  pid_t tid = 0;
  bool is_running = false;  // Whether thread `tid` was running, not blocked, when it was stopped.

  [[nodiscard]] bool is_stack_or_registers() const {
    return kind == Kind::kStack || kind == Kind::kRegisters;
  }
};

}  // namespace leakgate::runtime
