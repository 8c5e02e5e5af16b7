#pragma once

// What AddressSanitizer changes about stacks. Without it, these functions add nothing.

#include "runtime/base/mapped_vector.hpp"
#include "runtime/scan/dead_ranges.hpp"
#include "runtime/scan/root.hpp"

namespace leakgate::runtime {

// Adds a root like `stack` for each fake frame of the thread with this descriptor, unless its
// function ran in `left_stack`, the part below the stack pointer. The world must be stopped.
void AddFakeFrames(Address descriptor, const Root& stack, Range left_stack,
                   MappedVector<Root>& roots);

// Adds the red zones between variables, and the variables that are out of scope. The program may
// not use them, so they keep whatever was there before.
void AddPoisonedStackWords(const MappedVector<Root>& roots, DeadRanges& dead);

}  // namespace leakgate::runtime
