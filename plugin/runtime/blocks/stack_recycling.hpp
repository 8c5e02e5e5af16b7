#pragma once

// Most stacks occur in one test only. Where nothing refers to those of a test afterwards, their
// nodes are used again: the depot of a long suite then stays small, and its new nodes stay in the
// processor's cache. Only a process that has never had a second thread does this.

namespace leakgate::runtime {

// Call these inside a ScopedRuntime. The first, once the test's epoch has begun.
void BeginRecyclingStacks();
// Once that epoch has ended, and StackDepot::Keep has been called for every block that is left of
// it.
void RecycleStacks();

}  // namespace leakgate::runtime
