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

#include "runtime/base/address.hpp"
#include "runtime/base/branch.hpp"
#include "runtime/base/id_table.hpp"
#include "runtime/base/locks.hpp"
#include "runtime/heap/entry_point.hpp"
#include "runtime/process/modules.hpp"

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
constexpr FrameKey kGuestFrameTag = FrameKey{1} << 63;
constexpr FrameKey MakeGuestFrameKey(std::uint32_t number) { return kGuestFrameTag | number; }

struct StackNode {
  FrameKey key;
  StackId caller;
  ModuleId module;
  // One callee. The others hang below its `siblings`, in a digital search tree.
  std::atomic<StackId> callee;
  std::array<std::atomic<StackId>, 2> siblings;

  [[nodiscard]] Address return_address() const { return key & kAddressMask; }
  [[nodiscard]] EntryPoint entry() const { return static_cast<EntryPoint>(key >> kAddressBits); }
  [[nodiscard]] bool is_guest_frame() const { return (key & kGuestFrameTag) != 0; }
  [[nodiscard]] std::uint32_t guest_frame() const { return static_cast<std::uint32_t>(key); }
};

class StackDepot {
 public:
  static constexpr StackId kUnknown = ~StackId{0};

  // A stack's hash follows from its frames alone, not from the ids on the way. So the look-ups for
  // several new frames run side by side, instead of one after the other.
  static std::uint32_t Hash(std::uint32_t callers_hash, FrameKey key) {
    return static_cast<std::uint32_t>(
        (key * 0xC2B2AE3D27D4EB4FU + callers_hash) * 0x9E3779B97F4A7C15U >> 32);
  }

  // The stack `caller` with one more frame inside it. kUnknown if that has not been added, and so
  // if `caller` is kUnknown. `hash` only chooses a place in the cache.
  [[gnu::always_inline]] StackId Find(StackId caller, FrameKey key, std::uint32_t hash) {
    const StackId id = CacheSlot(hash).load(std::memory_order_acquire) ^ CacheTag(hash);
    if (Likely(id >> kStackIdBits == 0)) {
      const StackNode& node = nodes_[id];
      if (Likely(node.key == key && node.caller == caller && IsCurrent(node))) return id;
    }
    return caller == kUnknown ? kUnknown : FindInTree(caller, key, hash);
  }

  // Holds the depot's lock, for as many frames as are new.
  class Writer {
   public:
    explicit Writer(StackDepot& depot) : depot_(depot) {}
    // When the depot is full, the empty stack.
    StackId Extend(StackId caller, FrameKey key);

   private:
    StackDepot& depot_;
    ScopedLock lock_{LockFor(LockName::kStackDepot)};
  };

  StackId Extend(StackId caller, FrameKey key) {
    const StackId id = Find(caller, key, Hash(caller, key));
    return id != kUnknown ? id : Writer(*this).Extend(caller, key);
  }

  const StackNode& operator[](StackId id) const { return nodes_[id]; }

 private:
  static constexpr unsigned kCacheBits = 15;

  // A slot holds an id under some bits of the hash, which spare most misses the look at a node.
  // They are never all zero, as those of an empty slot are.
  static std::uint32_t CacheTag(std::uint32_t hash) { return (hash | 1) << kStackIdBits; }
  std::atomic<std::uint32_t>& CacheSlot(std::uint32_t hash) {
    return cache_[hash >> (32 - kCacheBits)];
  }

  // Another library may now lie at the node's address.
  static bool IsCurrent(const StackNode& node) {
    return Likely(unload_count.load(std::memory_order_relaxed) == 0) || node.module == kNoModule ||
           GetModule(node.module).loaded.load(std::memory_order_relaxed);
  }

  StackId FindInTree(StackId caller, FrameKey key, std::uint32_t hash);
  // The link to the current node for `key` under `caller`, or the empty link where it belongs.
  std::atomic<StackId>& LinkTo(StackId caller, FrameKey key, StackId& id);

  alignas(64) std::array<std::atomic<std::uint32_t>, 1U << kCacheBits> cache_{};
  std::atomic<StackId> outermost_{kEmptyStack};  // The empty stack's `callee`.
  IdTable<StackNode, kStackIdBits> nodes_;
};

inline StackDepot stack_depot;

}  // namespace leakgate::runtime
