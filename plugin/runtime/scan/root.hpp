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
    kKernel,        // See AddKernelPointers.
    kUnaligned,     // One pointer, in a root or in a reachable block.
    kOffset,        // The same, for an offset in place of a pointer.
    kSpareStorage,  // That something other than its container may be using.
  };

  Kind kind;
  Range extent;
  pid_t tid = 0;
  // For a stack or registers: what their thread was doing when the scan began.
  enum class Activity : std::uint8_t { kScanning, kBlocked, kRunning };
  Activity activity = Activity::kScanning;

  [[nodiscard]] bool is_of_stopped_thread() const { return activity != Activity::kScanning; }
};

}  // namespace leakgate::runtime
