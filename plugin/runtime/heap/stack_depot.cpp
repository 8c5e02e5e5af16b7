#include "runtime/heap/stack_depot.hpp"

namespace leakgate::runtime {

// The turns that lead to a key among its siblings, from the highest bit down. The first few follow
// from its page of code alone: among the calls of thousands of test bodies, those of one body then
// share a path, which stays in the processor's cache.
inline std::uint64_t StackDepot::PathTo(FrameKey key) {
  constexpr unsigned kPageBits = 12;
  constexpr unsigned kTurnsByPage = 16;
  const std::uint64_t by_page = Scramble(key >> kPageBits) & ~(~std::uint64_t{0} >> kTurnsByPage);
  return by_page | Scramble(key) >> kTurnsByPage;
}

[[gnu::always_inline]] inline std::atomic<StackId>& StackDepot::LinkTo(StackId caller, FrameKey key,
                                                                       StackId& id) {
  std::atomic<StackId>* link = caller == kEmptyStack ? &outermost_ : &nodes_[caller].callee;
  for (std::uint64_t path = PathTo(key);; path <<= 1) {
    id = link->load(std::memory_order_acquire);
    if (id == kEmptyStack) return *link;
    StackNode& node = nodes_[id];
    if (node.key == key && IsCurrent(node)) return *link;
    link = &node.siblings[path >> 63];
  }
}

// A node enters the cache when it is met again, so that those that never are push nothing out.
StackId StackDepot::FindInTree(StackId caller, FrameKey key) {
  StackId id = kEmptyStack;
  LinkTo(caller, key, id);
  if (id == kEmptyStack) return kUnknown;
  CacheSlot(caller, key).store(id | CacheTag(key), std::memory_order_release);
  return id;
}

StackId StackDepot::Writer::Extend(StackId caller, FrameKey key) {
  // First, because it brings back the nodes of a library that has been loaded again.
  const ModuleId module =
      (key & kGuestFrameTag) != 0 ? kNoModule : ModuleAt((key & kAddressMask) - 1);
  StackId id = kEmptyStack;
  std::atomic<StackId>& link = depot_.LinkTo(caller, key, id);
  if (id != kEmptyStack) return id;
  id = depot_.nodes_.Add();
  if (id == kEmptyStack) return id;
  StackNode& node = depot_.nodes_[id];
  node.key = key;
  node.caller = caller;
  node.module = module;
  link.store(id, std::memory_order_release);
  return id;
}

}  // namespace leakgate::runtime
