#pragma once

#include <cstdint>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

class Budget;
struct ThreadHeapState;
struct ThreadRecord;

struct ThreadState {
  // Set inside a hook or a scan. Nested calls pass straight through, and a stop waits for the end.
  bool in_runtime;
  std::uint32_t ignore_depth;    // Open ScopedIgnores.
  std::uint32_t internal_depth;  // Nonzero while leakgate's own upper layers allocate.
  ThreadRecord* record;
  ThreadHeapState* heap;
  Budget* budget;  // The innermost.
  Range stack;     // Most of the stack that it was given, if we saw it start.
};

// Trivial and initial-exec: any other kind of thread-local access can call malloc.
inline __thread ThreadState this_thread __attribute__((tls_model("initial-exec"))){};

}  // namespace leakgate::runtime
