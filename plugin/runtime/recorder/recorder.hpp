#pragma once

// Keeps the block table in step with an allocator, whichever that is. The recorder is told what was
// allocated and freed, and never allocates, frees or writes to a block itself.

#include <cstddef>
#include <optional>

#include "runtime/blocks/origin.hpp"
#include "runtime/process/safepoint.hpp"

namespace leakgate::runtime {

// Call it once, inside a ScopedRuntime, and set `settings.tracking` afterwards.
void PrepareRecorder();

// False before tracking begins, and for the calls that leakgate's runtime makes itself.
[[gnu::always_inline]] inline bool IsRecording() { return IsTracking() && !this_thread.in_runtime; }

// For an allocator that leakgate only observes, such as a sanitizer's. Call these outside the
// runtime. `site` is the program's call to the allocator. They ignore null and unknown blocks.
void RecordAllocation(const CallSite& site, EntryPoint entry, void* memory, std::size_t size);
// Call it before the block is freed, because another thread can be given the address at once.
// `deleted_size` is the argument of a sized operator delete.
void RecordFree(const CallSite& site, void* memory, std::size_t deleted_size = 0);

// The steps of those two, for callers that do the allocator's work in between.

// Call it after EnterRuntime. Adds the record unless `memory` is null, and leaves the runtime.
void* RecordBlock(EntryPoint entry, Address caller, void* memory, std::size_t size, Origin origin);
// Call it outside the runtime, before a free. It looks for what could explain a leak.
void ExamineFree(const CallSite& site, void* memory, std::size_t deleted_size);
// Call it inside a ScopedRuntime. Removes the record, and returns it.
std::optional<Block> ForgetBlock(void* memory);
// Undoes ForgetBlock, or adds a record that the caller has made up.
void RestoreBlock(const Block& block);

// Records what reallocate() does to `memory`, which may be null. As with realloc, a null result
// means that the block was freed if `size` is 0, and failure otherwise. No scan runs meanwhile.
template <typename Reallocate>
void* RecordReallocation(const CallSite& site, EntryPoint entry, void* memory, std::size_t size,
                         Reallocate reallocate) {
  if (!IsRecording()) return reallocate();
  EnterRuntime();
  const Origin origin = CaptureOrigin(site, entry);
  const std::optional<Block> old = ForgetBlock(memory);
  void* moved = reallocate();
  if (moved == nullptr && size != 0 && old) RestoreBlock(*old);
  return RecordBlock(entry, site.return_address, moved, size, origin);
}

}  // namespace leakgate::runtime
