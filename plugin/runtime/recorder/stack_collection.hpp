#pragma once

// Most stacks belong to blocks that were freed long ago: a recursive function that allocates has a
// new stack in nearly every call. A collection removes them from the stack depot, which therefore
// grows with the live blocks only, and stays in the processor's cache.

namespace leakgate::runtime {

// Call it inside a ScopedRuntime, holding no lock, and no StackId that is not in the block table.
// It stops the other threads, so with those it is due less often.
void CollectStacks();

}  // namespace leakgate::runtime
