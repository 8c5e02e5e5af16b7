#include "runtime/scan/memory_reader.hpp"

#include <sys/uio.h>

#include <algorithm>
#include <cerrno>

#include "runtime/base/pages.hpp"
#include "runtime/base/text_cursor.hpp"

namespace leakgate::runtime {

long ReadThroughKernel(Range from, void* to) {
  const iovec local{to, from.size()};
  const iovec remote{PointerTo(from.begin), from.size()};
  return SystemCall(SYS_process_vm_readv, SystemCall(SYS_gettid), &local, 1, &remote, 1, 0);
}

namespace {

bool CopyThroughKernel(Range from, void* to) {
  return ReadThroughKernel(from, to) == static_cast<long>(from.size());
}

bool IsGuardPage(Address page) {
  Address word = 0;
  return ReadThroughKernel({page, page + sizeof(word)}, &word) == -EFAULT;
}

// Reading a device can have effects.
bool IsDevice(const Mapping& mapping) {
  TextCursor path(mapping.path);
  return path.Accept("/dev/") && !path.Accept("zero") && !path.Accept("shm/");
}

}  // namespace

bool MemoryReader::CopyIfReadable(Range range, void* to) {
  if (!map_.IsReadable(range)) return false;
  if (changing_) return CopyThroughKernel(range, to);
  // Beyond the end of its file, a page of a mapping faults.
  if (map_.Find(range.begin)->inode != 0 && FirstTouchedRun(range).size() != range.size()) return false;
  std::memcpy(to, PointerTo(range.begin), range.size());
  return true;
}

MemoryReader::Piece MemoryReader::NextPiece(Range range) {
  for (const Mapping* mapping = map_.FirstEndingAfter(range.begin);
       mapping != map_.end() && mapping->extent.begin < range.end; ++mapping) {
    if (!mapping->readable || IsDevice(*mapping)) continue;
    Range part = range.ClippedTo(mapping->extent);
    // Beyond the end of its file, a page of a mapping faults. It is never present either.
    const bool from_file = mapping->inode != 0;
    if (!from_file && !changing_) last_ = mapping->extent;
    if (from_file || part.size() >= kSparseSize) part = FirstTouchedRun(part);
    if (!changing_) {
      if (!part.empty()) return {part, PointerTo<const Address>(part.begin)};
      continue;
    }
    if (part.empty()) continue;
    part.end = std::min(part.end, AlignUp(part.begin + 1, PageSize()));
    if (copy_.Resize(part.size() / sizeof(Address)) && CopyThroughKernel(part, copy_.begin())) {
      return {part, copy_.begin()};
    }
    return {{part.end, part.end}, nullptr};
  }
  return {{range.end, range.end}, nullptr};
}

Range MemoryReader::FirstTouchedRun(Range range) {
  const std::size_t page_size = PageSize();
  Address begin = AlignDown(range.begin, page_size);
  while (begin < range.end && !IsTouched(begin, range.end)) begin += page_size;
  Address end = begin;
  while (end < range.end && IsTouched(end, range.end)) end += page_size;
  return range.ClippedTo({begin, end});
}

bool MemoryReader::IsTouched(Address page, Address end) {
  constexpr std::size_t kMostEntries = 8192;
  constexpr std::uint64_t kPresent = std::uint64_t{1} << 63;
  constexpr std::uint64_t kSwapped = std::uint64_t{1} << 62;
  const auto page_bits = static_cast<unsigned>(__builtin_ctzl(PageSize()));
  if (!described_pages_.Contains(page)) {
    const std::size_t count = std::min(((end - 1 - page) >> page_bits) + 1, kMostEntries);
    const std::size_t bytes = count * sizeof(std::uint64_t);
    if (!page_entries_.Resize(count)) return false;
    if (!page_map_) page_map_.emplace("/proc/thread-self/pagemap");
    const std::size_t offset = (page >> page_bits) * sizeof(std::uint64_t);
    if (page_map_->ReadAt(page_entries_.begin(), bytes, offset) != static_cast<long>(bytes)) {
      std::fill(page_entries_.begin(), page_entries_.end(), kPresent);
    }
    described_pages_ = {page, page + (count << page_bits)};
  }
  const std::uint64_t entry = page_entries_[(page - described_pages_.begin) >> page_bits];
  if ((entry & kPresent) != 0) return true;
  // A guard page counts as swapped.
  return (entry & kSwapped) != 0 && !IsGuardPage(page);
}

}  // namespace leakgate::runtime
