#pragma once

// The bodies of the allocation hooks. They are inlined, so that the hook's own frame is the only
// one between the program and the unwinder.

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "runtime/heap/accounting.hpp"
#include "runtime/heap/block_table.hpp"
#include "runtime/heap/origin.hpp"
#include "runtime/heap/own_blocks.hpp"
#include "runtime/heap/test_objects.hpp"
#include "runtime/hooks/bootstrap_arena.hpp"
#include "runtime/hooks/hook.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {

// Turns tracking on, now that a call has reached our malloc. True if it did.
bool WakeUp();

// Zeroes memory without touching the pages of a large range.
void ClearMemory(Range range);

[[gnu::always_inline]] inline bool ShouldZeroFill() {
  return settings.zero_fill.load(std::memory_order_relaxed);
}

[[gnu::always_inline]] inline void RecordBlock(EntryPoint entry, void* memory, std::size_t size,
                                               Origin origin) {
  BlockState state = this_thread.ignore_depth == 0 ? BlockState::kLive : BlockState::kRoot;
  if (Likely(this_thread.internal_depth == 0)) {
    NoticeTestObject(memory);
  } else if (MakesOwnBlock(entry, ThisCallSite().return_address)) {
    state = BlockState::kOwn;
  }
  block_table.Insert({AddressOf(memory), size, origin.stack, origin.context, state, false});
  if (IsAccounting()) AccountAllocation(AddressOf(memory));
}

// Records the block that allocate(size) gives. The stack is taken first, so that the unwinder's
// frames keep no copy of the pointer.
template <typename Allocate>
[[gnu::always_inline]] inline void* TrackAllocation(EntryPoint entry, std::size_t size,
                                                    Allocate allocate) {
  EnterRuntime();
  const Origin origin = CaptureOrigin(ThisCallSite(), entry);
  void* memory = allocate(next_allocator.RequestFor(size));
  if (Likely(memory != nullptr)) RecordBlock(entry, memory, size, origin);
  LeaveRuntime();
  return memory;
}

[[gnu::always_inline]] inline void* TrackMalloc(EntryPoint entry, std::size_t size) {
  return TrackAllocation(
      entry, size, [](std::size_t request) __attribute__((always_inline)) {
        // calloc knows which pages are fresh, but passes glibc's per-thread cache by.
        constexpr std::size_t kUseCallocFrom = 4096;
        if (Unlikely(!ShouldZeroFill())) return next_allocator.malloc(request);
        if (Unlikely(request >= kUseCallocFrom)) return next_allocator.calloc(1, request);
        void* memory = next_allocator.malloc(request);
        return Likely(memory != nullptr) ? std::memset(memory, 0, request) : nullptr;
      });
}

// For the allocation functions that have no zeroing twin.
template <typename Allocate>
[[gnu::always_inline]] inline void* TrackAligned(EntryPoint entry, std::size_t size,
                                                 Allocate allocate) {
  if (!ShouldTrack()) return allocate(size);
  return TrackAllocation(entry, size, [&](std::size_t request) {
    void* memory = allocate(request);
    if (memory != nullptr && ShouldZeroFill()) {
      ClearMemory({AddressOf(memory), AddressOf(memory) + size});
    }
    return memory;
  });
}

[[gnu::always_inline]] inline void FreeBlock(void* memory) {
  if (memory == nullptr || Unlikely(IsBootstrapBlock(memory))) return;
  if (Unlikely(!ShouldTrack())) {
    block_table.Erase(AddressOf(memory));
    next_allocator.free(memory);
    return;
  }
  EnterRuntime();
  if (IsAccounting()) AccountFree(AddressOf(memory));
  if (Unlikely(IsTestObject(memory))) {
    RetireTestObject(memory);
  } else {
    // First, because another thread can be given the address at once.
    block_table.Erase(AddressOf(memory));
    next_allocator.free(memory);
  }
  LeaveRuntime();
}

}  // namespace leakgate::runtime
