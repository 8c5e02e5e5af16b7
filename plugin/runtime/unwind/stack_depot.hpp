#pragma once

// Every stack seen, as one tree that grows from the outermost frame inward. A stack's id is its
// innermost node, so a stack that extends a known one costs one look-up for each new frame.
//
// Most stacks of a suite occur in one test only. So there is no index of all nodes, in which each
// would cost a trip to main memory: a node links to its callees, which were mostly made just after
// it. A small cache in front serves the stacks that come again.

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
constexpr unsigned kStackIdBits = 26;
constexpr StackId kEmptyStack = 0;

// A return address and, in a stack's innermost frame, the function that it called.
using FrameKey = std::uint64_t;

constexpr FrameKey MakeFrameKey(Address return_address, EntryPoint entry) {
  return return_address | FrameKey{static_cast<std::uint8_t>(entry)} << kAddressBits;
}

// A guest's frame has a number of the guest's choosing in place of an address.
constexpr FrameKey kJavaFrameTag = FrameKey{1} << 63;
constexpr FrameKey MakeJavaFrameKey(std::uint32_t number) { return kJavaFrameTag | number; }

struct StackNode {
  FrameKey key;
  StackId caller;
  ModuleId module;
  // One callee. The others hang below its `siblings`, in a digital search tree.
  std::atomic<StackId> callee;
  std::array<std::atomic<StackId>, 2> siblings;

  [[nodiscard]] Address return_address() const { return key & kAddressMask; }
  [[nodiscard]] EntryPoint entry() const { return static_cast<EntryPoint>(key >> kAddressBits); }
  [[nodiscard]] bool is_java_frame() const { return (key & kJavaFrameTag) != 0; }
  [[nodiscard]] std::uint32_t java_frame() const { return static_cast<std::uint32_t>(key); }
};

class StackDepot {
 public:
  static constexpr StackId kUnknown = ~StackId{0};

  // The stack `caller` with one more frame inside it. kUnknown if that has not been added, and so
  // if `caller` is kUnknown.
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
    const StackId last_before = last();
    for (Frame* frame = first; frame != end; ++frame) {
      // First, because it brings back the nodes of a library that has been loaded again.
      const ModuleId module =
          (frame->key & kJavaFrameTag) != 0 ? kNoModule : ModuleAt((frame->key & kAddressMask) - 1);
      StackId id = kEmptyStack;
      std::atomic<StackId>& link =
          caller > last_before ? nodes_[caller].callee : LinkTo(caller, frame->key, id);
      if (id == kEmptyStack) id = MakeNode(link, caller, frame->key, module);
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

  // The stacks that are added from now on can be dropped, until one of them is kept.
  void BeginProvisional() { first_provisional_.store(last() + 1, std::memory_order_relaxed); }
  // Call it for every id that is stored beyond the end of the test, except in a thread's caches.
  void Keep(StackId id) {
    if (Unlikely(id > first_provisional_.load(std::memory_order_relaxed) - 1)) KeepAll();
  }
  void KeepAll() { first_provisional_.store(0, std::memory_order_relaxed); }
  // Their ids are then given out again. No other thread may exist.
  void DropProvisional();

 private:
  static std::uint64_t Scramble(std::uint64_t value) { return value * 0x9E3779B97F4A7C15U; }

  // A slot holds an id under some bits of its key's hash, which spare most misses the look at a
  // node. They are never all zero, as those of an empty slot are.
  static std::uint32_t CacheTag(FrameKey key) {
    return static_cast<std::uint32_t>(Scramble(key) >> 48 | 1) << kStackIdBits;
  }
  // The slots of callers that were made together lie together.
  std::atomic<std::uint32_t>& CacheSlot(StackId caller, FrameKey key) {
    constexpr std::size_t kSlotsForEachNode = 6;
    return cache_[(caller * kSlotsForEachNode + (Scramble(key) >> 58)) % cache_.size()];
  }

  // Another library may now lie at the node's address.
  static bool IsCurrent(const StackNode& node) {
    return Likely(unload_count.load(std::memory_order_relaxed) == 0) || node.module == kNoModule ||
           GetModule(node.module).loaded.load(std::memory_order_relaxed);
  }

  std::atomic<StackId>& CalleeOf(StackId caller) {
    return caller == kEmptyStack ? outermost_ : nodes_[caller].callee;
  }
  StackId MakeNode(std::atomic<StackId>& link, StackId caller, FrameKey key, ModuleId module) {
    const StackId id = nodes_.Add();
    if (Unlikely(id == kEmptyStack)) {
      KeepAll();
      return id;
    }
    StackNode& node = nodes_[id];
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
  std::atomic<StackId> outermost_{kEmptyStack};  // The empty stack's `callee`.
  std::atomic<StackId> first_provisional_{0};    // 0 if there is none.
  IdTable<StackNode, kStackIdBits> nodes_;
};

inline StackDepot stack_depot;

}  // namespace leakgate::runtime
