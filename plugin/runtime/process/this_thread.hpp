#pragma once

#include <cstdint>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

class Budget;
class InjectedFailure;
struct ThreadHeapState;
struct ThreadRecord;

struct ThreadState {
  // Set inside a hook or a scan. Meanwhile, hooks pass this thread's calls straight on, and a
  // request to stop waits until the flag is cleared.
  bool in_runtime;
  std::uint32_t ignore_depth;    // The number of open ScopedIgnores.
  std::uint32_t internal_depth;  // Nonzero while leakgate's own upper layers allocate.
  InjectedFailure* injected_failure;
  ThreadRecord* record;
  ThreadHeapState* heap;
  Budget* budget;  // The innermost open Budget, or null.
  Range stack;     // Most of the thread's stack, if our pthread_create hook started it.
};

// Trivial and initial-exec: any other kind of thread-local access can call malloc.
inline __thread ThreadState this_thread __attribute__((tls_model("initial-exec"))){};

}  // namespace leakgate::runtime
