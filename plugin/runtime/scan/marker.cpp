#include "runtime/scan/marker.hpp"

#include <algorithm>

#include "runtime/platform/c_library.hpp"
#include "runtime/process/next_allocator.hpp"
#include "runtime/scan/roots.hpp"

namespace leakgate::runtime {

Marker::~Marker() {
  for (const Range& contents : marked_) table_.ToggleMark(contents.begin);
}

[[gnu::always_inline]] inline void Marker::Mark(const HolderLink& link) {
  if (link.block.state == BlockState::kOwn || table_.IsMarked(link.block.begin)) return;
  if (!marked_.Append(PointerFinder::Contents(link.block))) return;
  table_.ToggleMark(link.block.begin);
  if (Unlikely(links_ != nullptr)) links_->Append(link);
}

[[gnu::always_inline]] inline void Marker::Follow(Range holder, Address value,
                                                  const HolderLink& link) {
  const Block& block = link.block;
  if (spare_ != nullptr) {
    if (value == block.begin) spare_->NoticePointer(holder, link.pointer_address, block);
    const bool is_watched = block.context >= first_context_;
    if (!is_watched && !marks_older_blocks_) return;
    if (is_watched && !table_.IsMarked(block.begin) &&
        !spare_->Counts(holder, link.pointer_address, value, block)) {
      return;
    }
  }
  constexpr std::size_t kFar = 4096;
  if (Unlikely(postpones_far_pointers_) && value - block.begin >= kFar &&
      !table_.IsMarked(block.begin) && postponed_.Append(link)) {
    return;
  }
  Mark(link);
}

[[gnu::always_inline]] inline void Marker::FollowPointersIn(Range holder) {
  const auto index = static_cast<std::uint32_t>(frontier_);
  finder_.ForEachPointer(holder, [&](Address address, Address value, const Block& block) {
    if (!IsJvmBlock(block)) Follow(holder, value, {block, address, index, false});
  });
}

void Marker::AdmitFarPointers() {
  postpones_far_pointers_ = false;
  for (const HolderLink& link : postponed_) Mark(link);
}

void Marker::MarkAsEmpty(Block block) {
  block.size = 0;
  block.uses_slack = false;
  Mark({block, 0, 0, true});
}

void Marker::MarkFrom(const Root& root, std::uint32_t index, TransientPointers* passed_over) {
  const bool holds_arena = c_library.module.Contains(root.extent.begin);
  finder_.ForEachPointer(root.extent, [&](Address address, Address value, const Block& block) {
    // A JVM's block is followed only from a given root: memory that the JVM provides to the
    // program, such as a direct buffer, can hold the program's pointers.
    if (IsJvmBlock(block) && root.kind != Root::Kind::kGiven) return;
    if (root.kind == Root::Kind::kThreadLocals &&
        next_allocator.thread_locals.Contains(address - root.extent.begin)) {
      return;
    }
    if (holds_arena && IsMallocBookkeeping(address, value, ExtentOf(block))) return;
    if (spare_ != nullptr && root.is_stack_or_registers()) {
      spare_->NoticeThreadsPointer(root, address, value);
    }
    if (passed_over != nullptr && passed_over->Notice(root, value, block)) return;
    Follow(root.extent, value, {block, address, index, true});
  });
}

bool Marker::MarkFromPointer(Address address, Address value, std::uint32_t index) {
  Block block;
  if (!table_.FindAround(value, block) || !CanBeFinding(block)) return false;
  const std::size_t marked_before = marked_.size();
  if (value == block.begin || ExtentOf(block).Contains(value)) Mark({block, address, index, true});
  return marked_.size() != marked_before;
}

bool Marker::FloodFill(const MappedVector<Block>& wanted) {
  constexpr std::size_t kPrefetchDistance = 8;
  for (;; ++frontier_) {
    while (wanted_marked_ < wanted.size() && table_.IsMarked(wanted[wanted_marked_].begin)) {
      if (++wanted_marked_ == wanted.size()) return true;
    }
    if (frontier_ == marked_.size()) return false;
    if (frontier_ + kPrefetchDistance < marked_.size()) {
      __builtin_prefetch(PointerTo(marked_[frontier_ + kPrefetchDistance].begin));
    }
    FollowPointersIn(marked_[frontier_]);
  }
}

void Marker::LookAhead(std::size_t blocks) {
  constexpr std::size_t kLargestObject = 4096;
  for (; blocks != 0 && frontier_ < marked_.size(); --blocks, ++frontier_) {
    const Range contents = marked_[frontier_];
    if (contents.size() <= kLargestObject) FollowPointersIn(contents);
  }
}

}  // namespace leakgate::runtime
