#include "runtime/unwind/stack_depot.hpp"

#include <cstring>
#include <utility>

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

std::size_t StackDepot::RemoveUnmarked() {
  const StackId last_permanent = last_permanent_.load();
  for (StackId id = last(); id != kEmptyStack; --id) {
    const StackNode& node = nodes_[id];
    if ((id <= last_permanent || node.is_kept.load(std::memory_order_relaxed)) && node.key != 0) {
      Mark(id);
    }
  }
  // Most nodes go, so the tree is built anew.
  first_free_ = kEmptyStack;
  outermost_.store(kEmptyStack);
  for (StackId id = last(); id != kEmptyStack; --id) {
    StackNode& node = nodes_[id];
    if (!node.is_marked) std::memset(static_cast<void*>(&node), 0, sizeof(node));
    const bool is_free = !node.is_marked && id > last_permanent;
    node.callee.store(is_free ? std::exchange(first_free_, id) : kEmptyStack,
                      std::memory_order_relaxed);
    for (auto& sibling : node.siblings) sibling.store(kEmptyStack, std::memory_order_relaxed);
  }
  std::size_t left = 0;
  for (StackId id = 1; id <= last(); ++id) {
    StackNode& node = nodes_[id];
    if (!std::exchange(node.is_marked, false)) continue;
    std::atomic<StackId>* link = &CalleeOf(node.caller);
    for (std::uint64_t path = Scramble(node.key); link->load() != kEmptyStack; path <<= 1) {
      link = &nodes_[link->load()].siblings[path >> 63];
    }
    link->store(id, std::memory_order_relaxed);
    ++left;
  }
  std::memset(static_cast<void*>(cache_.data()), 0, sizeof(cache_));
  added_.store(0);
  return left;
}

}  // namespace leakgate::runtime
