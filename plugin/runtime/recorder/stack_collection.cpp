#include "runtime/recorder/stack_collection.hpp"

#include <algorithm>

#include "runtime/base/unused_stack.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/origin.hpp"
#include "runtime/history/exceptions.hpp"
#include "runtime/history/last_holders.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/stop_the_world/stopped_world.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kNodesWorthAStop = 512 << 10;

// No other thread may be inside the runtime. Returns roughly the steps that it took.
[[gnu::noinline]] std::size_t Collect() {
  std::size_t blocks = 0;
  block_table.ForEach([&blocks](const Block& block) {
    stack_depot.Mark(block.stack);
    ++blocks;
  });
  MarkStacksOfLastHolders();
  MarkStacksOfExceptions();
  const std::size_t nodes = stack_depot.RemoveUnmarked();
  const ScopedLock lock(LockFor(LockName::kThreads));
  // Records that are not in use too, since their caches serve the next thread.
  for (ThreadRecord* record = FirstThreadRecord(); record != nullptr; record = record->next) {
    if (record->heap != nullptr) record->heap->trace.ForgetStacks();
  }
  return blocks + 2 * nodes;
}

[[gnu::noinline]] std::size_t CollectBesideThreads() {
  const StoppedWorld world(kSecond);
  const bool has_stopped = world.outcome() == StoppedWorld::Outcome::kStopped;
  return std::max<std::size_t>(has_stopped ? Collect() : 2 * std::size_t{stack_depot.last()},
                               kNodesWorthAStop);
}

}  // namespace

void CollectStacks() {
  // plugin/jvm keeps stacks where they cannot be found.
  const bool is_possible = !settings.beside_jvm.load();
  if (!is_possible || (!IsSingleThreaded() && stack_depot.added() < kNodesWorthAStop)) {
    stack_depot.CollectAfter(is_possible ? kNodesWorthAStop : SIZE_MAX);
    return;
  }
  if (!LockFor(LockName::kScan).TryAcquire()) return;
  if (stack_depot.IsCollectionDue()) {
    stack_depot.CollectAfter(IsSingleThreaded() ? Collect() : CollectBesideThreads());
  }
  LockFor(LockName::kScan).Release();
  ClearUnusedStack<512>();  // It has handled every block's address.
}

}  // namespace leakgate::runtime
