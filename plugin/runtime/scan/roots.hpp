#pragma once

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"
#include "runtime/process/memory_map.hpp"
#include "runtime/process/memory_reader.hpp"
#include "runtime/process/safepoint.hpp"
#include "runtime/scan/root.hpp"

namespace leakgate::runtime {

// Each adds to `roots`. For those that take a map, the world must be stopped.
void AddStackRoots(const ThreadRoots& thread, Root::Activity activity, const MemoryMap& map,
                   MemoryReader& reader, MappedVector<Root>& roots);
void AddModuleRoots(MemoryReader& reader, MappedVector<Root>& roots);
void AddRecordedRoots(MappedVector<Root>& roots);
void AddMappingRoots(const MemoryMap& map, MappedVector<Root>& roots);

// Whether the block is a root: an ignored or suppressed block, or one that the loader or the
// allocator made for itself. The latter contain thread-local storage, and are themselves held from
// memory that we do not scan.
bool IsRootBlock(const Block& block);

// Whether the loader made this block for the thread-locals of a thread that has ended. It keeps
// them until the thread's stack is reused.
bool IsStorageOfEndedThread(const Block& block);

// Whether the block is part of the loader's bookkeeping, and has none of the program's data.
bool IsRecordOfLoader(const Block& block);

// Whether the block could be reported: it belongs to a scope, is not a root, and is not settled.
inline bool CanBeFinding(const Block& block) {
  return block.state == BlockState::kLive && block.context != kNoContext && !IsRootBlock(block);
}

}  // namespace leakgate::runtime
