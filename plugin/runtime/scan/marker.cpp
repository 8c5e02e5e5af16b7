#include "runtime/scan/marker.hpp"

#include <algorithm>

#include "runtime/core/invariant.hpp"
#include "runtime/scan/trace.hpp"

namespace leakgate::runtime {

Marker::~Marker() {
  for (const Mark& mark : marks_) {
    LEAKGATE_INVARIANT(table_.IsMarked(mark.begin));
    table_.ToggleMark(mark.begin);
  }
}

[[gnu::always_inline]] inline Marker::Mark Marker::MakeMark(const Block& block, Holder holder,
                                                            std::size_t offset) {
  return {block.begin & kAddressMask, std::min(ContentsOf(block).size(), kLarge) & kLarge, holder,
          static_cast<std::uint32_t>(offset / sizeof(Address))};
}

[[gnu::always_inline]] inline void Marker::Add(const Mark& mark) {
  LEAKGATE_INVARIANT(!table_.IsMarked(mark.begin));
  if (marks_.Append(mark)) table_.ToggleMark(mark.begin);
}

Range Marker::ExtentOf(Holder holder) const {
  if (holder.is_root != 0) return roots_[holder.index].extent;
  const Mark& mark = marks_[holder.index];
  if (Likely(mark.size != kLarge)) return {mark.begin, mark.begin + std::size_t{mark.size}};
  Block block;
  return table_.Find(mark.begin, block) ? ContentsOf(block) : Range{};
}

Step Marker::StepTo(Holder holder) const {
  if (holder.is_root != 0) return {};
  const Mark& mark = marks_[holder.index];
  const Range extent = ExtentOf(mark.holder);
  return {AlignUp(extent.begin, sizeof(Address)) + mark.word * sizeof(Address), extent};
}

HolderLink Marker::LinkTo(std::size_t block) const {
  const Holder holder = marks_[block].holder;
  HolderLink link{
      {}, StepTo(Holder::OfBlock(block)).pointer_address, holder.index, holder.is_root != 0};
  table_.Find(marks_[block].begin, link.block);
  return link;
}

bool Marker::IsSpare(Holder holder, Address address, const Block& target) {
  if (examined_ != holder.index) {
    examined_ = holder.index;
    Block block;
    table_.Find(BeginOf(holder), block);
    spare_->Examine(block, StepTo(holder), StepTo(HolderOf(holder.index)));
  }
  return spare_->IsSpare(address, target);
}

bool Marker::Counts(Holder holder, Address address, const Block& target) {
  // leakgate's and the JVM's own blocks are full of stale pointers. Of the JVM's, only those that
  // it has provided to the program, such as a direct buffer, are given as roots.
  if (Unlikely(target.state == BlockState::kOwn) ||
      (IsJvmBlock(target) &&
       (holder.is_root == 0 || roots_[holder.index].kind != Root::Kind::kGiven))) {
    return false;
  }
  const char* reason = dead_.Find(address);
  if (reason == nullptr && spare_ != nullptr && holder.is_root == 0 && spare_->Concerns(target) &&
      IsSpare(holder, address, target)) {
    reason = "a container's spare storage";
  }
  if (Unlikely(reason != nullptr)) TraceDeadWord(address, target, reason);
  return reason == nullptr;
}

[[gnu::always_inline]] inline void Marker::Read(Holder holder, Range extent) {
  constexpr std::size_t kFar = 4096;
  const bool keeps_to_paths = Unlikely(paths_ != nullptr) && holder.is_root == 0 &&
                              (extent.size() > kFar || !paths_->Has(extent.begin));
  reader_.ForEachWord(
      extent, [&](Address address, Address word) __attribute__((always_inline)) {
        const Address value = word & kAddressMask;
        Block block;
        if (value < BlockTable::kLowestBlock || (keeps_to_paths && !paths_->Has(value)) ||
            !table_.FindAround(value, block) || table_.IsMarked(block.begin) ||
            !Counts(holder, address, block)) {
          return;
        }
        const Mark mark = MakeMark(block, holder, address - extent.begin);
        if (Unlikely(postpones_far_pointers_) &&
            value - block.begin >= std::min(kFar, block.size) && far_pointers_.Append(mark)) {
          return;
        }
        Add(mark);
      });
}

void Marker::ReadOrPostpone(Holder holder) {
  const Range extent = ExtentOf(holder);
  if (Likely(extent.size() < kLarge)) {
    Read(holder, extent);
  } else if (large_holders_.Append({extent.size(), holder})) {
    std::push_heap(large_holders_.begin(), large_holders_.end());
  }
}

void Marker::ReadLargeHolder() {
  std::pop_heap(large_holders_.begin(), large_holders_.end());
  const auto [size, holder] = large_holders_.TakeLast();
  if (size > allowance_ && paths_ != nullptr && !paths_->Has(BeginOf(holder))) return;
  allowance_ -= std::min(allowance_, size);
  Read(holder, ExtentOf(holder));
}

void Marker::AdmitFarPointers() {
  postpones_far_pointers_ = false;
  for (const Mark& mark : far_pointers_) {
    if (!table_.IsMarked(mark.begin)) Add(mark);
  }
  far_pointers_.Clear();
}

void Marker::MarkAsHeldBy(const Block& block, std::size_t root) {
  Add(MakeMark(block, Holder::OfRoot(root), 0));
}

void Marker::MarkAsEmpty(Block block) {
  block.size = 0;
  block.uses_slack = false;
  MarkAsHeldBy(block, 0);
}

bool Marker::FloodFill(const MappedVector<Block>& wanted) {
  constexpr std::size_t kPrefetchDistance = 8;
  constexpr std::size_t kCostOfBlock = 128;  // In bytes of a large holder.
  for (;;) {
    while (wanted_marked_ < wanted.size() && table_.IsMarked(wanted[wanted_marked_].begin)) {
      ++wanted_marked_;
    }
    if (!wanted.empty() && wanted_marked_ == wanted.size()) return true;
    const bool has_small = frontier_ != marks_.size();
    if (!large_holders_.empty() && (!has_small || large_holders_[0].size <= allowance_)) {
      ReadLargeHolder();
      continue;
    }
    if (!has_small) return false;
    if (frontier_ + kPrefetchDistance < marks_.size()) {
      __builtin_prefetch(PointerTo(marks_[frontier_ + kPrefetchDistance].begin));
    }
    allowance_ += kCostOfBlock;
    ReadOrPostpone(Holder::OfBlock(frontier_++));
  }
}

}  // namespace leakgate::runtime
