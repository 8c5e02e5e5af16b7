#include "runtime/process/memory_reader.hpp"

#include <sys/uio.h>

#include <algorithm>
#include <cerrno>

#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {

Range ReadableStartOfBlock(Range block) {
  Address page = AlignUp(block.begin, kLeastPage);
  while (page + kLeastPage <= block.end && CanRead(page)) page += kLeastPage;
  return {block.begin, page + kLeastPage <= block.end ? page : block.end};
}

MemoryReader::MemoryReader(const MemoryMap* map, bool changing)
    : map_(map), changing_(changing), touched_(map, map != nullptr || !changing) {
  changing_ = changing || !groups_.Resize(kGroups);
  std::fill(groups_.begin(), groups_.end(), PageGroup{});
}

Range MemoryReader::ReadableStart(Range range) {
  Address end = range.begin;
  for (; !changing_ && end < range.end; end = AlignUp(end + 1, kLeastPage)) {
    if (IsKnownToBeReadable(end)) continue;
    if (!CanRead(AlignDown(end, kLeastPage))) break;
    PageGroup& group = groups_[end / kGroupSize % kGroups];
    if (group.number != end / kGroupSize) group = {end / kGroupSize, 0};
    group.readable |= std::uint64_t{1} << end / kLeastPage % 64;
  }
  return range.ClippedTo({range.begin, end});
}

bool MemoryReader::Copy(Range range, void* to) {
  if (range.empty() || range.begin < kLeastPage) return false;
  if (ReadableStart(range).end != range.end) return CopyThroughKernel(range, to) == range.size();
  // Not a call of memcpy, which a sanitizer would hold to its idea of what the program may read.
  for (Address at = range.begin; at != range.end;) {
    char* place = static_cast<char*>(to) + (at - range.begin);
    if (range.end - at < sizeof(Address)) {
      *place = *PointerTo<const volatile char>(at++);
      continue;
    }
    std::memcpy(place, PointerTo(at), sizeof(Address));
    at += sizeof(Address);
  }
  return true;
}

MemoryReader::Piece MemoryReader::NextPiece(Range range, bool skips_untouched) {
  if (skips_untouched) {
    if (!touched_run_.Contains(range.begin)) touched_run_ = touched_.FirstRun(range);
    if (touched_run_.empty()) return {{range.end, range.end}, nullptr};
    range = range.ClippedTo(touched_run_);
  }
  range.end = std::min(range.end, range.begin + kScratchBytes);
  if (const Range in_place = ReadableStart(range); !in_place.empty()) {
    return {in_place, PointerTo<const Address>(range.begin)};
  }
  if (!copied_.Contains(range.begin) && window_.Resize(kScratchBytes / sizeof(Address))) {
    const bool reads_ahead = !skips_untouched && read_ahead_.Contains(range.begin);
    const Address end = reads_ahead ? read_ahead_.end : AlignUp(range.end, kLeastPage);
    const Range wanted{range.begin, std::min(end, range.begin + kScratchBytes)};
    copied_ = {wanted.begin, wanted.begin + CopyThroughKernel(wanted, window_.begin())};
  }
  if (!copied_.Contains(range.begin)) {
    const Address next_page = std::min(range.end, AlignUp(range.begin + 1, kLeastPage));
    return {{next_page, next_page}, nullptr};
  }
  return {range.ClippedTo(copied_), &window_[(range.begin - copied_.begin) / sizeof(Address)]};
}

std::size_t MemoryReader::CopyThroughKernel(Range range, void* to) {
  const iovec local{to, range.size()};
  const iovec remote{PointerTo(range.begin), range.size()};
  long bytes = kernel::CopyMemory(&remote, &local, 1);
  const bool is_refused = bytes == -ENOSYS || bytes == -EPERM;
  // Only this file, which debuggers use, shows a page that is PROT_NONE.
  if (is_refused ||
      (bytes <= 0 && (map_ != nullptr ? map_->Find(range.begin) != nullptr : !changing_))) {
    if (!memory_file_) memory_file_.emplace(kernel::kMemoryFile);
    was_refused_ |= is_refused && changing_ && !memory_file_->is_open();
    bytes = memory_file_->ReadAt(to, range.size(), range.begin);
  }
  return std::max(bytes, 0L);
}

}  // namespace leakgate::runtime
