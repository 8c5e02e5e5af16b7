#pragma once

#include "runtime/platform/caller_state.hpp"

namespace leakgate::runtime {

// The state of whoever called the function that owns the stack address `frame`. The frames from
// there down are ours, and their unused slots hold dead pointers that would hide a leak. Where
// that caller cannot be found, `state` stays as it is.
void UnwindToCallerOf(const void* frame, CallerState& state);

// The stack pointer in the innermost frame of `function`, or null if it is not among the callers.
const void* FrameOf(const void* function);

}  // namespace leakgate::runtime
