#pragma once

// Most stacks occur in one test only. If nothing refers to a test's new stacks after the test,
// their nodes in the stack depot are reused. The depot of a long suite then stays small, and its
// new nodes stay in the processor's cache. Only a process that has never had a second thread does
// this.

namespace leakgate::runtime {

// Call both inside a ScopedRuntime. Call BeginRecyclingStacks once the test's epoch has begun.
void BeginRecyclingStacks();
// Call it once that epoch has ended, and StackDepot::Keep has been called for each of the epoch's
// blocks that is still live.
void RecycleStacks();

}  // namespace leakgate::runtime
