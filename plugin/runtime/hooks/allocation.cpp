#include "runtime/hooks/allocation.hpp"

#include <cstdlib>

#include "runtime/blocks/usable_size.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/unwind/readable_stack.hpp"

namespace leakgate::runtime {
namespace {

// Whether `pointer`, which is not in the table, is certainly not a block. Real blocks can be
// missing from the table: an allocator's own functions make some, and so do calls from inside a
// hook. In doubt the pointer goes to the next allocator, and glibc has checks of its own.
bool CannotBeBlock(Address pointer, const CallSite& site) {
  if (IsInOwnHeap(pointer)) return true;
  if (!next_allocator.is_glibc()) return false;
  Block around;
  return pointer % SmallHeap::kAlignment != 0 || LinkMapAt(pointer) != nullptr ||
         (pointer >= site.stack_pointer && pointer < EndOfHomeStack(site.stack_pointer)) ||
         (block_table.FindAround(pointer, around) && pointer < around.begin + around.size);
}

}  // namespace

void* TrackAnyMalloc(EntryPoint entry, std::size_t size, Address return_address,
                     Address stack_pointer, Address frame_pointer) {
  EnterRuntime();
  const Origin origin = CaptureOrigin({return_address, stack_pointer, frame_pointer}, entry);
  if (InjectedFailure::Strikes(origin.stack)) return LeaveRuntimeWith(nullptr);
  return RecordBlock(entry, return_address, Allocate(size), size, origin);
}

void* WalkAndMalloc(FrameKey key, Address stack_pointer, Address frame_pointer, std::size_t size) {
  ThreadHeapState& state = *this_thread.heap;
  const StackId stack = state.trace.CaptureUnrecalled(
      {key, stack_pointer, frame_pointer}, settings.depth.load(std::memory_order_relaxed));
  if (Likely(stack != FastUnwinder::kInexpressible)) return MallocFrom(state, size, stack);
  return TrackAnyMalloc(static_cast<EntryPoint>(key >> kAddressBits), size, key & kAddressMask,
                        stack_pointer, frame_pointer);
}

[[gnu::flatten]] void* FinishMalloc(std::size_t size, Origin origin) {
  return RecordBlock(EntryPoint::kNone, 0, Allocate(size), size, origin);
}

void FreeAnyBlock(void* memory) {
  if (IsBootstrapBlock(memory)) return;
  const bool is_tracked = ShouldTrack();
  Block block;
  const bool is_known = block_table.Find(AddressOf(memory), block);
  if (!is_known && (is_tracked || IsInOwnHeap(AddressOf(memory)))) {
    AbortIfBadFree(AddressOf(memory), ThisCallSite());
  }
  const bool is_inside_hook = this_thread.in_runtime;
  const ScopedRuntime runtime;
  if (!is_known) {
    next_allocator.free(memory);
    return;
  }
  // Also from inside the runtime, which frees blocks that were counted outside it.
  if (IsAccounting()) AccountFree(block);
  is_inside_hook ? RetireInsideHook(block) : Retire(block);
}

void ExamineAndFree(void* memory, std::size_t deleted_size, Address return_address,
                    Address stack_pointer, Address frame_pointer) {
  ExamineFree({return_address, stack_pointer, frame_pointer}, memory, deleted_size);
  FreeBlock(memory);
}

void AbortIfBadFree(Address pointer, const CallSite& site) {
  BadFree bad{pointer, block_table.FindFreedAround(pointer) == pointer, kEmptyStack};
  if (!bad.is_double && !CannotBeBlock(pointer, site)) return;
  if (ShouldTrack()) {
    const ScopedRuntime runtime;
    bad.stack = CaptureOrigin(site, EntryPoint::kNone).stack;
  }
  if (describe_bad_free != nullptr && !this_thread.in_runtime) describe_bad_free(bad);
  std::abort();
}

}  // namespace leakgate::runtime
