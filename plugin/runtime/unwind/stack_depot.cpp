#include "runtime/unwind/stack_depot.hpp"

namespace leakgate::runtime {

// Each bit of the key's hash, from the top, chooses the left or right sibling at one level.
std::atomic<StackId>& StackDepot::LinkTo(StackId caller, FrameKey key, StackId& id) {
  std::atomic<StackId>* link = &CalleeOf(caller);
  for (std::uint64_t path = Scramble(key);; path <<= 1) {
    id = link->load(std::memory_order_acquire);
    if (id == kEmptyStack) return *link;
    StackNode& node = nodes_[id];
    if (node.key == key && IsCurrent(node)) return *link;
    link = &node.siblings[path >> 63];
  }
}

// A node enters the cache only when it is seen again, so that one-off stacks evict nothing.
[[gnu::flatten]] StackId StackDepot::FindInTree(StackId caller, FrameKey key) {
  StackId id = kEmptyStack;
  LinkTo(caller, key, id);
  if (id == kEmptyStack) return kUnknown;
  CacheSlot(caller, key).store(id | CacheTag(key), std::memory_order_release);
  return id;
}

// The cache need not be cleared: Find checks every hit against its node.
void StackDepot::DropProvisional() {
  const StackId first = first_provisional_.exchange(0);
  if (first == 0) return;
  // Newest first, so that the path to each node is still intact when the node is unlinked.
  for (StackId id = last(); id >= first; --id) {
    const StackNode& node = nodes_[id];
    if (node.caller >= first) continue;
    std::atomic<StackId>* link = &CalleeOf(node.caller);
    for (std::uint64_t path = Scramble(node.key); link->load() != id; path <<= 1) {
      link = &nodes_[link->load()].siblings[path >> 63];
    }
    link->store(kEmptyStack, std::memory_order_relaxed);
  }
  nodes_.Truncate(first - 1);
  ++generation_;
}

}  // namespace leakgate::runtime
