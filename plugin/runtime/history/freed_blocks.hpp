#pragma once

// Looks into a block as it is freed, for what could explain a leak: a pointer to a live block, or
// an exception. Only then is the stack of the free worth its cost.
//
// Unless the option `explain` is on, a thread examines only the first few blocks from each stack
// in each epoch. A hot loop then costs one comparison for each free.

#include <atomic>
#include <cstddef>

#include "runtime/blocks/origin.hpp"

namespace leakgate::runtime {

// The latest epoch in which some thread has reached that limit.
inline std::atomic<Epoch> last_epoch_with_unexamined_frees{0};

[[gnu::always_inline]] inline bool ShouldExamineFree(StackId allocation_stack) {
  ThreadHeapState* state = this_thread.heap;
  return state == nullptr || state->ExaminedFrees(allocation_stack) < kMostExaminedFrees;
}

// Call it inside a ScopedRuntime, before the block is freed. True if it has handled pointers.
bool ExamineFreedBlock(const Block& block, std::size_t deleted_size, const CallSite& site);

}  // namespace leakgate::runtime
