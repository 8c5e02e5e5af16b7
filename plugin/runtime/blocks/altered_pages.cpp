#include "runtime/blocks/altered_pages.hpp"

#include "runtime/base/pages.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/large_heap.hpp"
#include "runtime/process/heap_pages.hpp"

namespace leakgate::runtime {
namespace {

template <typename Visit>
void ForEachBlockOverlapping(Range range, Visit visit) {
  const auto if_overlapping = [&](const Block& block) {
    if (!ExtentOf(block).ClippedTo(range).empty()) visit(block);
  };
  if (Block first; block_table.FindAround(range.begin, first)) if_overlapping(first);
  block_table.ForEach(if_overlapping, {AlignDown(range.begin, BlockTable::kRegion),
                                       AlignUp(range.end, BlockTable::kRegion)});
}

void SetAltered(const Block& block, bool is_altered) {
  Block changed = block;
  changed.has_altered_pages = is_altered;
  block_table.Update(block, changed);
}

}  // namespace

void NoteAlteredPages(Range range) {
  if (range.empty() || range.end > kAddressMask) return;
  ForEachBlockOverlapping(range, [](const Block& block) { SetAltered(block, true); });
}

void RestorePages(const Block& block) {
  SetAltered(block, false);
  const std::size_t room =
      large_heap.Contains(block.begin) ? LargeHeap::RoomFor(block.size) : block.size;
  ReplacePages({block.begin, block.begin + room});
  // A page that it shares with other blocks can only have been locked.
  for (const Address edge : {block.begin, block.begin + room}) {
    const Range page{AlignDown(edge, PageSize()), AlignUp(edge, PageSize())};
    bool is_needed = page.empty();
    ForEachBlockOverlapping(page,
                            [&](const Block& other) { is_needed |= other.has_altered_pages; });
    if (!is_needed) UnlockPages(page);
  }
}

}  // namespace leakgate::runtime
