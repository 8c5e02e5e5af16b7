#include "runtime/scan/marker.hpp"

#include <algorithm>

#include "runtime/process/glibc.hpp"
#include "runtime/process/main_arena.hpp"
#include "runtime/process/next_allocator.hpp"
#include "runtime/scan/roots.hpp"

namespace leakgate::runtime {
namespace {

// glibc's arena points at chunk headers, and a header overlaps the last word of the block before.
bool CanBeChunkHeader(Address value, const Block& block) {
  constexpr std::size_t kChunkAlignment = 16;
  return value != block.begin && value % kChunkAlignment == 0 &&
         value + sizeof(Address) >= block.begin + block.size;
}

}  // namespace

Marker::~Marker() {
  for (const Range& contents : marked_) table_.ToggleMark(contents.begin);
}

[[gnu::always_inline]] inline void Marker::Mark(const Reach& reach) {
  if (reach.block.state == BlockState::kOwn || table_.IsMarked(reach.block.begin)) return;
  if (!marked_.Append(PointerFinder::Contents(reach.block))) return;
  table_.ToggleMark(reach.block.begin);
  if (Unlikely(reaches_ != nullptr)) reaches_->Append(reach);
}

[[gnu::always_inline]] inline void Marker::Follow(Range holder, Address value, const Reach& reach) {
  const Block& block = reach.block;
  if (spare_ != nullptr) {
    if (value == block.begin) spare_->NoticePointer(holder, reach.pointer_address, block);
    const bool is_watched = block.context >= first_context_;
    if (!is_watched && !marks_older_blocks_) return;
    if (is_watched && !table_.IsMarked(block.begin) &&
        !spare_->Counts(holder, reach.pointer_address, value, block)) {
      return;
    }
  }
  Mark(reach);
}

[[gnu::always_inline]] inline void Marker::FollowPointersIn(Range holder) {
  const auto index = static_cast<std::uint32_t>(spread_);
  finder_.ForEachPointer(holder, [&](Address address, Address value, const Block& block) {
    if (!IsGuestBlock(block)) Follow(holder, value, {block, address, index, false});
  });
}

void Marker::MarkAsEmpty(Block block) {
  block.size = 0;
  block.uses_slack = false;
  Mark({block, 0, 0, true});
}

void Marker::MarkFrom(const Root& root, std::uint32_t index, FaintWords* passed_over) {
  const bool holds_arena = glibc.libc.Contains(root.extent.begin);
  finder_.ForEachPointer(root.extent, [&](Address address, Address value, const Block& block) {
    // Memory that the guest has lent to the program, such as a direct buffer, can hold handles.
    if (IsGuestBlock(block) && root.kind != Root::Kind::kGiven) return;
    if (root.kind == Root::Kind::kThreadLocals &&
        next_allocator.thread_locals.Contains(address - root.extent.begin)) {
      return;
    }
    if (holds_arena && (address == last_remainder || CanBeChunkHeader(value, block))) return;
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

bool Marker::Spread(const MappedVector<Block>& wanted) {
  constexpr std::size_t kPrefetchDistance = 8;
  for (;; ++spread_) {
    while (wanted_marked_ < wanted.size() && table_.IsMarked(wanted[wanted_marked_].begin)) {
      if (++wanted_marked_ == wanted.size()) return true;
    }
    if (spread_ == marked_.size()) return false;
    if (spread_ + kPrefetchDistance < marked_.size()) {
      __builtin_prefetch(PointerTo(marked_[spread_ + kPrefetchDistance].begin));
    }
    FollowPointersIn(marked_[spread_]);
  }
}

void Marker::LookAhead(std::size_t blocks) {
  constexpr std::size_t kLargestObject = 4096;
  for (; blocks != 0 && spread_ < marked_.size(); --blocks, ++spread_) {
    const Range contents = marked_[spread_];
    if (contents.size() <= kLargestObject) FollowPointersIn(contents);
  }
}

}  // namespace leakgate::runtime
