#include "runtime/blocks/spans.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "runtime/blocks/sweep_trigger.hpp"

namespace leakgate::runtime {
namespace {

bool MapAt(Range range, int flags = 0) {
  const long mapped = SystemCall(SYS_mmap, range.begin, range.size(), PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  if (static_cast<Address>(mapped) == range.begin) return true;
  if (!IsSystemError(mapped)) UnmapPages(PointerTo(mapped), range.size());
  return false;
}

void Advise(Range range, int advice) { SystemCall(SYS_madvise, range.begin, range.size(), advice); }

// Moves the pages. Other threads may be reading `from`, so it stays mapped (MREMAP_DONTUNMAP, Linux
// 5.7).
bool Move(Range from, Range to) {
  constexpr int kKeepMapped = 4;
  const bool has_moved =
      !IsSystemError(SystemCall(SYS_mremap, from.begin, from.size(), to.size(),
                                MREMAP_MAYMOVE | MREMAP_FIXED | kKeepMapped, to.begin));
  // After a move, map `from` anew: a new mapping merges with its neighbours, and the one that
  // mremap leaves behind does not. After a failure, map `to` anew, since mremap may have unmapped
  // it.
  MapAt(has_moved ? from : to, MAP_FIXED);
  return has_moved;
}

}  // namespace

// Places the heap far from where the kernel maps anything, so that it can grow in one piece, and no
// stale pointer to an old mapping leads into it. On x86-64, neither text nor small numbers look
// like these addresses.
void Spans::PlaceBelow(Address stack_top) {
  constexpr Address kFourGibibytes = Address{1} << 32;
  // Stay clear of multiples of 4 GiB: a stale pointer whose low half has been overwritten by a
  // small int points just above one.
  const Address round = AlignDown(stack_top / 5, kFourGibibytes);
  base_ = round + kFourGibibytes / 2 + kFourGibibytes / 16;
  leaves_ = AlignDown(base_ / 4, kHugePage) - base_ / kLeafSpan * kLeafRoom;
}

Range Spans::RecordsOf(Id id) const {
  const auto* words = &LeafOf(ExtentOf(id).begin).WordAt(ExtentOf(id).begin);
  return {AddressOf(words), AddressOf(words + kSize / BlockTable::kGranule)};
}

Spans::Opened Spans::Open() {
  const Id id =
      first_unreferenced_ != 0
          ? std::exchange(first_unreferenced_, spans_[first_unreferenced_].next_unreferenced)
          : Grow();
  if (id == 0) return {};
  const Id freed = moves_pages_ ? FindFreed() : 0;
  const bool is_zero = freed == 0 || !MovePages(freed, id);
  // A heap that has filled one span is likely to fill the next, so fault its pages in at once.
  // Huge pages cost up to five times as much in a virtual machine whose host reclaims free ones.
  if (is_zero && id != 1) {
    PrefaultPages(ExtentOf(id));
    PrefaultPages(RecordsOf(id));
  }
  SetVacant(id, false);
  return {id, is_zero};
}

Spans::Id Spans::Grow() {
  const Id id = last() + 1;
  const Range added = ExtentOf(id);
  if (base_ == 0 || (spans_.last() < id && spans_.Add() == 0) || !MapAt(added)) return 0;
  if (added.begin % kLeafSpan == 0) {
    BlockTable::Leaf& leaf = LeafOf(added.begin);
    if (!MapAt(RangeOf(leaf)) || !block_table.AddLeaf(added.begin, leaf)) {
      UnmapPages(PointerTo(added.begin), added.size());
      return 0;
    }
    Advise(RangeOf(leaf), MADV_NOHUGEPAGE);
  }
  spans_[id].is_vacant = true;
  mapped_.fetch_add(kSize);
  return id;
}

void Spans::Hold(Id id) {
  ++spans_[id].holds;
  spans_[id].freed_to = 0;
}

// Resumes the search at the live block that the last call found.
bool Spans::IsFreed(Id id) {
  Span& span = spans_[id];
  if (span.holds != 0 || span.is_vacant) return false;
  const Range extent = ExtentOf(id);
  span.freed_to = block_table.FirstRegionWithBlock(extent.ClippedTo({span.freed_to, extent.end}));
  return span.freed_to == extent.end;
}

Spans::Id Spans::FindFreed() {
  constexpr int kMostLooks = 16;
  int looks = 0;
  for (Id left = last(); left != 0 && looks < kMostLooks; --left) {
    const Id id = last_looked_at_ = last_looked_at_ % last() + 1;
    if (IsFreed(id)) return id;
    if (!spans_[id].is_vacant) ++looks;
  }
  return 0;
}

bool Spans::MovePages(Id from, Id to) {
  moves_pages_ = Move(ExtentOf(from), ExtentOf(to));
  if (!moves_pages_) return false;
  moves_pages_ = Move(RecordsOf(from), RecordsOf(to));
  Advise(RecordsOf(from), MADV_NOHUGEPAGE);
  SetVacant(from, true);
  // The old span's addresses still await a sweep, but no longer take memory, so it is less urgent.
  PostponeSweep(kSize - kSize / 16);
  return true;
}

void Spans::Vacate(Id id) {
  ClearMemory(ExtentOf(id));
  DropPages(RecordsOf(id));
  SetVacant(id, true);
}

void Spans::AddUnreferenced(Id id) {
  spans_[id].next_unreferenced = std::exchange(first_unreferenced_, id);
}

void Spans::SetVacant(Id id, bool is_vacant) {
  spans_[id].is_vacant = is_vacant;
  block_table.SetInUse(ExtentOf(id), !is_vacant);
}

}  // namespace leakgate::runtime
