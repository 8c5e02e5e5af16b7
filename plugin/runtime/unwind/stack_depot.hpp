#pragma once

// Every stack seen, as one tree that grows from the outermost frame inward. A stack's id is its
// innermost node, so a stack that extends a known one costs one look-up for each new frame.
//
// Most stacks of a suite occur in one test only, so a hash table of all nodes would cost a cache
// miss for each new frame. Instead a node links to its callees, which were mostly created just
// after it and so lie nearby. A small cache in front of the tree serves the stacks that recur.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/base/id_table.hpp"
#include "runtime/base/locks.hpp"
#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/process/modules.hpp"
#include "runtime/unwind/entry_point.hpp"

namespace leakgate::runtime {

using StackId = std::uint32_t;
constexpr unsigned kStackIdBits = 25;
constexpr StackId kEmptyStack = 0;

// A return address and, in a stack's innermost frame, the function that it called.
using FrameKey = std::uint64_t;

constexpr FrameKey MakeFrameKey(Address return_address, EntryPoint entry) {
  return return_address | FrameKey{static_cast<std::uint8_t>(entry)} << kAddressBits;
}

// The key of a Java frame holds a number, assigned by plugin/jvm, in place of an address.
constexpr FrameKey kJavaFrameTag = FrameKey{1} << 63;
constexpr FrameKey MakeJavaFrameKey(std::uint32_t number) { return kJavaFrameTag | number; }

struct StackNode {
  FrameKey key;
  StackId caller;
  ModuleId module;
  // The first callee. The other callees form a digital search tree through its `siblings`.
  std::atomic<StackId> callee;
  std::array<std::atomic<StackId>, 2> siblings;
  std::atomic<bool> is_kept;
  bool is_marked;

  [[nodiscard]] Address return_address() const { return key & kAddressMask; }
  [[nodiscard]] EntryPoint entry() const { return static_cast<EntryPoint>(key >> kAddressBits); }
  [[nodiscard]] bool is_java_frame() const { return (key & kJavaFrameTag) != 0; }
  [[nodiscard]] std::uint32_t java_frame() const { return static_cast<std::uint32_t>(key); }
};

class StackDepot {
 public:
  static constexpr StackId kUnknown = ~StackId{0};

  // The id of the stack `caller` extended by the frame `key`. kUnknown if that stack has not been
  // added, or if `caller` is kUnknown.
  [[gnu::always_inline]] StackId Find(StackId caller, FrameKey key) {
    if (Unlikely(caller == kUnknown)) return kUnknown;
    const StackId id = CacheSlot(caller, key).load(std::memory_order_acquire) ^ CacheTag(key);
    if (Likely(id >> kStackIdBits == 0)) {
      const StackNode& node = nodes_[id];
      if (Likely(node.key == key && node.caller == caller && IsCurrent(node))) return id;
    }
    return FindInTree(caller, key);
  }

  // Adds the frames from `first` to `end` inside the stack `caller`, outermost first, and gives
  // each its `stack`. When the depot is full, that is the empty stack.
  template <typename Frame>
  void Add(StackId caller, Frame* first, Frame* end) {
    const ScopedLock lock(LockFor(LockName::kStackDepot));
    bool is_caller_new = false;
    for (Frame* frame = first; frame != end; ++frame) {
      // Before LinkTo: ModuleAt marks a reloaded library as loaded, which makes its old nodes match
      // again.
      const ModuleId module =
          (frame->key & kJavaFrameTag) != 0 ? kNoModule : ModuleAt((frame->key & kAddressMask) - 1);
      StackId id = kEmptyStack;
      std::atomic<StackId>& link =
          is_caller_new ? nodes_[caller].callee : LinkTo(caller, frame->key, id);
      const bool is_new = id == kEmptyStack;
      if (is_new) id = MakeNode(link, caller, frame->key, module);
      is_caller_new = is_new && id != kEmptyStack;
      frame->stack = caller = id;
    }
  }

  StackId Extend(StackId caller, FrameKey key) {
    struct {
      FrameKey key;
      StackId stack;
    } frame{key, Find(caller, key)};
    if (frame.stack == kUnknown) Add(caller, &frame, &frame + 1);
    return frame.stack;
  }

  const StackNode& operator[](StackId id) const { return nodes_[id]; }
  [[nodiscard]] StackId last() const { return nodes_.last(); }

  // Call it for every id that is stored outside the block table. No collection removes that stack.
  void Keep(StackId id) {
    if (id != kEmptyStack) nodes_[id].is_kept.store(true, std::memory_order_relaxed);
  }
  // Keeps every stack so far, and gives later ones higher ids.
  void KeepAll() { last_permanent_.store(last(), std::memory_order_relaxed); }

  // A collection calls Mark for each stack in use and then RemoveUnmarked, which returns how many
  // nodes are left. No other thread may use the depot meanwhile. The removed ids are reused.
  void Mark(StackId id) {
    for (; id != kEmptyStack && !nodes_[id].is_marked; id = nodes_[id].caller) {
      nodes_[id].is_marked = true;
    }
  }
  std::size_t RemoveUnmarked();

  // The nodes added since the last collection.
  [[nodiscard]] std::size_t added() const { return added_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool IsCollectionDue() const {
    return added() > kLeastCollected + allowance_.load(std::memory_order_relaxed);
  }
  void CollectAfter(std::size_t nodes) { allowance_.store(std::min(nodes, SIZE_MAX / 2)); }

 private:
  static constexpr std::size_t kLeastCollected = 32 << 10;

  static std::uint64_t Scramble(std::uint64_t value) { return value * 0x9E3779B97F4A7C15U; }

  // A cache slot holds an id, tagged with some bits of the key's hash, so that most misses need not
  // read a node. A tag is never zero, so an empty slot never matches.
  static std::uint32_t CacheTag(FrameKey key) {
    return static_cast<std::uint32_t>(Scramble(key) >> 48 | 1) << kStackIdBits;
  }
  // Callers with nearby ids get nearby slots, for locality.
  std::atomic<std::uint32_t>& CacheSlot(StackId caller, FrameKey key) {
    constexpr std::size_t kSlotsForEachNode = 6;
    return cache_[(caller * kSlotsForEachNode + (Scramble(key) >> 58)) % cache_.size()];
  }

  // False if the node's library has been unloaded: another one may now lie at the same address.
  static bool IsCurrent(const StackNode& node) {
    return Likely(unload_count.load(std::memory_order_relaxed) == 0) || node.module == kNoModule ||
           GetModule(node.module).loaded.load(std::memory_order_relaxed);
  }

  std::atomic<StackId>& CalleeOf(StackId caller) {
    return caller == kEmptyStack ? outermost_ : nodes_[caller].callee;
  }
  StackId MakeNode(std::atomic<StackId>& link, StackId caller, FrameKey key, ModuleId module) {
    const bool reuses = first_free_ > last_permanent_.load(std::memory_order_relaxed);
    const StackId id = reuses ? first_free_ : nodes_.Add();
    if (Unlikely(id == kEmptyStack)) return id;
    added_.store(added() + 1, std::memory_order_relaxed);
    StackNode& node = nodes_[id];
    if (reuses) first_free_ = node.callee.load(std::memory_order_relaxed);
    node.callee.store(kEmptyStack, std::memory_order_relaxed);
    node.key = key;
    node.caller = caller;
    node.module = module;
    link.store(id, std::memory_order_release);
    return id;
  }

  StackId FindInTree(StackId caller, FrameKey key);
  // The link to the current node for `key` under `caller`, or the empty link where it belongs.
  std::atomic<StackId>& LinkTo(StackId caller, FrameKey key, StackId& id);

  alignas(64) std::array<std::atomic<std::uint32_t>, 1U << 16> cache_{};
  std::atomic<StackId> outermost_{kEmptyStack};   // The empty stack's `callee`.
  alignas(64) StackId first_free_ = kEmptyStack;  // Free nodes are linked by `callee`, ascending.
  std::atomic<StackId> last_permanent_{kEmptyStack};
  std::atomic<std::size_t> added_{0};
  std::atomic<std::size_t> allowance_{0};
  IdTable<StackNode, kStackIdBits> nodes_;
};

inline StackDepot stack_depot;

}  // namespace leakgate::runtime
