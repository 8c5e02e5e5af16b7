#pragma once

// One search for the suspects, in memory that stands still. Its steps go from cheap to dear, and it
// ends as soon as every suspect is marked. For a clean test that is nearly always in the first.
//   1. Mark from the globals, the thread-locals and this thread's stack.
//   2. Mark from the other threads' stacks. They come second, because their stale iterators would
//      otherwise lead to buffers before the containers do.
//   3. Mark from the blocks that are roots, and then from the program's mappings.
//   4. Look harder: at what the kernel holds, at hidden pointers, and at who uses spare storage.
//   5. List what is still unmarked, and the pointers among those blocks.

#include "runtime/process/memory_reader.hpp"
#include "runtime/scan/dead_ranges.hpp"
#include "runtime/scan/scan.hpp"
#include "runtime/stop_the_world/stopped_world.hpp"

namespace leakgate::runtime {

struct Scene {
  MemoryReader& reader;
  DeadRanges& dead;
  // Null in a copy of the process, where the kernel holds nothing and no container is recognised.
  const StoppedWorld* world;
};

// Starts from `result.roots`, and fills in the rest of `result`.
void Search(const Scene& scene, ScanRequest& request, ScanResult& result);

}  // namespace leakgate::runtime
