#include <cerrno>
#include <cstdlib>

#include "runtime/base/pages.hpp"
#include "runtime/blocks/usable_size.hpp"
#include "runtime/hooks/allocation.hpp"
#include "runtime/hooks/library_loading.hpp"
#include "runtime/hooks/reallocation.hpp"
#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

using std::size_t;

LEAKGATE_NEXT(next_libc_free, __libc_free);
LEAKGATE_NEXT(next_libc_realloc, __libc_realloc);

void* Refuse() {
  errno = ENOMEM;
  return nullptr;
}

[[gnu::always_inline]] inline void* Reallocate(EntryPoint entry, void* memory, size_t size) {
  if (Unlikely(IsBootstrapBlock(memory))) return MoveBootstrapBlock(memory, size);
  if (Unlikely(!ShouldTrack())) return ResizeUntracked(memory, size);
  if (memory == nullptr) return TrackMalloc(entry, size);
  if (Block old; Unlikely(!block_table.Find(AddressOf(memory), old))) {
    AbortIfBadFree(AddressOf(memory), ThisCallSite());
  }
  return TrackAllocation(entry, size, [&] { return Resize(memory, size); });
}

[[gnu::always_inline]] inline void* AllocateOnPage(EntryPoint entry, size_t size) {
  return TrackAligned(entry, size, PageSize(),
                      [](size_t request) { return next_allocator.memalign(PageSize(), request); });
}

[[gnu::noinline]] void* WakeUpAndMalloc(size_t size) {
  return WakeUp() ? TrackMalloc(EntryPoint::kMalloc, size) : next_allocator.malloc(size);
}

}  // namespace

LEAKGATE_HOOK(malloc, void*, Malloc, (size_t size)) {
  if (Unlikely(!IsTracking() || this_thread.in_runtime)) return WakeUpAndMalloc(size);
  return TrackMalloc(EntryPoint::kMalloc, size);
}

LEAKGATE_HOOK(free, void, Free, (void* memory)) { TrackFree(memory); }

LEAKGATE_HOOK(calloc, void*, Calloc, (size_t count, size_t item_size)) {
  size_t size = 0;
  if (Unlikely(__builtin_mul_overflow(count, item_size, &size))) return Refuse();
  if (Unlikely(!ShouldTrack()) && !WakeUp()) return next_allocator.calloc(count, item_size);
  if (Unlikely(c_library.loader.Contains(ThisCallSite().return_address))) NoticeLoading(item_size);
  return TrackAllocation(EntryPoint::kCalloc, size, [size] { return AllocateZeroed(size); });
}

LEAKGATE_HOOK(realloc, void*, Realloc, (void* memory, size_t size)) {
  return Reallocate(EntryPoint::kRealloc, memory, size);
}

LEAKGATE_HOOK(reallocarray, void*, ReallocArray, (void* memory, size_t count, size_t item_size)) {
  size_t size = 0;
  if (__builtin_mul_overflow(count, item_size, &size)) return Refuse();
  // An allocator ahead of us in link order may lack reallocarray, so use its realloc.
  if (!IsTracking()) return std::realloc(memory, size);
  return Reallocate(EntryPoint::kReallocarray, memory, size);
}

LEAKGATE_HOOK(memalign, void*, Memalign, (size_t alignment, size_t size)) {
  return TrackAligned(EntryPoint::kMemalign, size, alignment, [alignment](size_t request) {
    return next_allocator.memalign(alignment, request);
  });
}

LEAKGATE_HOOK(aligned_alloc, void*, AlignedAlloc, (size_t alignment, size_t size)) {
  return TrackAligned(EntryPoint::kAlignedAlloc, size, alignment, [alignment](size_t request) {
    return next_allocator.aligned_alloc(alignment, request);
  });
}

LEAKGATE_HOOK(posix_memalign, int, PosixMemalign, (void** result, size_t alignment, size_t size)) {
  int error = ENOMEM;  // If it is made to fail.
  void* memory = TrackAligned(EntryPoint::kPosixMemalign, size, alignment, [&](size_t request) {
    error = next_allocator.posix_memalign(result, alignment, request);
    return error == 0 ? *result : nullptr;
  });
  if (memory == nullptr) return error;
  *result = memory;
  return 0;
}

LEAKGATE_HOOK(valloc, void*, Valloc, (size_t size)) {
  return AllocateOnPage(EntryPoint::kValloc, size);
}

LEAKGATE_HOOK(pvalloc, void*, Pvalloc, (size_t size)) {
  const size_t whole_pages = AlignUp(size, PageSize());
  return whole_pages < size ? Refuse() : AllocateOnPage(EntryPoint::kPvalloc, whole_pages);
}

LEAKGATE_HOOK(malloc_usable_size, size_t, MallocUsableSize, (void* memory)) {
  if (IsBootstrapBlock(memory)) return BootstrapBlockSize(memory);
  EnsureStarted();
  Block block;
  if (!block_table.Find(AddressOf(memory), block)) {
    return IsInOwnHeap(AddressOf(memory)) ? 0 : next_allocator.usable_size(memory);
  }
  if (!block.uses_slack) {
    Block with_slack = block;
    with_slack.uses_slack = true;
    block_table.Update(block, with_slack);
  }
  return UsableSize(block);
}

// A library that wraps malloc can call __libc_free or __libc_realloc directly, and glibc cannot
// free a block of our own heaps.
LEAKGATE_HOOK(__libc_free, void, LibcFree, (void* memory)) {
  if (IsInOwnHeap(AddressOf(memory))) {
    FreeBlock(memory);
    return;
  }
  EnsureStarted();
  next_libc_free.Call<void>(memory);
}

LEAKGATE_HOOK(__libc_realloc, void*, LibcRealloc, (void* memory, size_t size)) {
  if (IsInOwnHeap(AddressOf(memory))) return Reallocate(EntryPoint::kRealloc, memory, size);
  EnsureStarted();
  return next_libc_realloc.Call<void*>(memory, size);
}

}  // namespace leakgate::runtime
