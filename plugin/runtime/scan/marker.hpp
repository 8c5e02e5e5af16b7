#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/scan/pointer_finder.hpp"
#include "runtime/scan/root.hpp"
#include "runtime/scan/spare_storage.hpp"
#include "runtime/scan/transient_pointers.hpp"

namespace leakgate::runtime {

// How a block was first reached. The search is breadth first, so these chains are short.
struct HolderLink {
  Block block;
  Address pointer_address;
  std::uint32_t holder;  // An index into the roots, or into the reached blocks.
  bool from_root;
};

// Marks the blocks that can be reached from roots. Its destructor clears the marks.
class Marker {
 public:
  // If `links` is not null, it gets one HolderLink for each marked block.
  Marker(BlockTable& table, PointerFinder& finder, MappedVector<HolderLink>* links)
      : table_(table), finder_(finder), links_(links), postpones_far_pointers_(links != nullptr) {}
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;
  ~Marker();

  // From now on, a pointer to a block of `first_context` or later is followed only if `spare` says
  // that it counts. With `only_those`, older blocks are not marked at all.
  void WatchBlocksFrom(ContextId first_context, SpareStorage& spare, bool only_those) {
    first_context_ = first_context;
    spare_ = &spare;
    marks_older_blocks_ = !only_those;
  }

  // Marks the blocks that `root` points to, skipping the pointers that `passed_over` finds
  // transient. `index` identifies the root in the HolderLinks.
  void MarkFrom(const Root& root, std::uint32_t index, TransientPointers* passed_over = nullptr);

  // Like MarkFrom, for a single pointer that is not an aligned word of memory, such as one that the
  // kernel holds. False if it marks nothing new.
  bool MarkFromPointer(Address address, Address value, std::uint32_t index);

  // A word that only looks like a pointer falls anywhere in a large block, and must not be named as
  // its holder in place of the real one. So where links are kept, a pointer far into a block marks
  // nothing until this is called.
  void AdmitFarPointers();

  // Marks the block without following the pointers in it.
  void MarkAsEmpty(Block block);

  // Follows pointers until none is left or, if `wanted` has any, until all of them are marked.
  // True in the second case.
  bool FloodFill(const MappedVector<Block>& wanted);

  // Continues the flood fill through at most `blocks` more blocks, to meet more containers. It
  // skips large blocks, so FloodFill must not be called afterwards.
  void LookAhead(std::size_t blocks);

  // The contents of the marked blocks, in the order of their marking.
  [[nodiscard]] const MappedVector<Range>& marked() const { return marked_; }

 private:
  void Follow(Range holder, Address value, const HolderLink& link);
  void FollowPointersIn(Range holder);
  void Mark(const HolderLink& link);

  BlockTable& table_;
  PointerFinder& finder_;
  MappedVector<HolderLink>* links_;
  bool postpones_far_pointers_;
  MappedVector<HolderLink> postponed_;
  SpareStorage* spare_ = nullptr;
  ContextId first_context_ = kNoContext;
  bool marks_older_blocks_ = true;
  // Also the flood fill's queue: the items from `frontier_` on are still to be read.
  MappedVector<Range> marked_;
  std::size_t frontier_ = 0;
  std::size_t wanted_marked_ = 0;
};

}  // namespace leakgate::runtime
