#pragma once

#include "runtime/platform/caller_state.hpp"

namespace leakgate::runtime {

// Sets `state` to the stack pointer and registers of the caller of the function whose frame
// contains `frame`. A scan starts there, because the frames below are leakgate's, and stale
// pointers in their unused slots would hide a leak. If the caller is not found, `state` is
// unchanged.
void UnwindToCallerOf(const void* frame, CallerState& state);

// The stack pointer in the innermost frame of `function`, or null if it is not among the callers.
const void* FrameOf(const void* function);

}  // namespace leakgate::runtime
