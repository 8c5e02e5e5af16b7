#pragma once

// What each stack has allocated and freed. With these, a snapshot need not walk the heap.

#include <atomic>
#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"

namespace leakgate::runtime {

struct StackCount {
  StackId stack = kEmptyStack;
  std::uint64_t live_blocks = 0;
  std::uint64_t live_bytes = 0;
  std::uint64_t allocated_blocks = 0;
  std::uint64_t allocated_bytes = 0;
  bool is_jni = false;  // It counts JNI resources, which have no size, and not blocks.
};

inline std::atomic<bool> counting_stacks{false};
inline bool IsCountingStacks() { return counting_stacks.load(std::memory_order_relaxed); }

// Starts by counting the blocks that are live now, so other threads should be stopped.
void StartCountingStacks();

// False for leakgate's own blocks, which no stack is charged with.
bool CountAllocation(const Block& block);
void CountFree(const Block& block);
// For a block that was counted, and has since been given another stack.
void RecountAllocation(const Block& was, const Block& now);

// These count from the start of the process. They ignore the empty stack.
void CountJniAcquisition(StackId stack);
void CountJniRelease(StackId stack);

// The bytes in leakgate's own live blocks.
std::uint64_t OwnBytes();

// The stacks that have allocated anything.
void CopyStackCounts(MappedVector<StackCount>& counts);

}  // namespace leakgate::runtime
