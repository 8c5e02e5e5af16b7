#pragma once

// Asking the JVM for its frames costs microseconds, and one native method can allocate thousands of
// times. While the memory of the Java frames above it is unchanged, so is the answer.

#include "runtime/unwind/stack_depot.hpp"

namespace leakgate::jvm {

// This thread's stack from the Java code that called the frames of `native`, which it has just
// captured, up to the top. Empty if that is unknown or too large.
runtime::Range JavaPartOfStack(runtime::StackId native);

// The stack that was last remembered for these very bytes, or the empty one.
runtime::StackId RecallJavaStack(runtime::Range memory);
void RememberJavaStack(runtime::Range memory, runtime::StackId stack);

}  // namespace leakgate::jvm
