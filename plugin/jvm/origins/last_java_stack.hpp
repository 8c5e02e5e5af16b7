#pragma once

#include "runtime/stack.hpp"

// A cache of the last Java stack. Asking the JVM for its frames costs microseconds, and one native
// method can allocate thousands of times. While the stack memory of the calling Java frames is
// unchanged, so is the JVM's answer.

namespace leakgate::jvm {

// The stack memory from the innermost Java frame to the top of this thread's stack. `native` is the
// stack that this thread has just captured. Empty if the range is unknown or too large.
runtime::Range JavaPartOfStack(runtime::StackId native);

// The stack that was last remembered, if `memory` is the same range with the same contents.
// Otherwise kEmptyStack.
runtime::StackId RecallJavaStack(runtime::Range memory);
void RememberJavaStack(runtime::Range memory, runtime::StackId stack);

}  // namespace leakgate::jvm
