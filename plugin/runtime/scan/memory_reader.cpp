#include "runtime/scan/memory_reader.hpp"

#include <sys/sysinfo.h>
#include <sys/uio.h>

#include <algorithm>

#include "runtime/base/pages.hpp"
#include "runtime/core/text_cursor.hpp"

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

// The part of `range` before the first page that would fault. Even in a readable mapping, a page
// faults if it lies beyond the end of its file, is a guard page, or has a protection key.
Range ReadableStart(Range range) {
  Address end = range.begin;
  while (end < range.end && CanRead(end)) end = AlignUp(end + 1, PageSize());
  return range.ClippedTo({range.begin, end});
}

constexpr std::uint64_t kPresent = std::uint64_t{1} << 63;
constexpr std::uint64_t kSwapped = std::uint64_t{1} << 62;

bool IsAnythingSwapped() {
  struct sysinfo system {};
  return SystemCall(SYS_sysinfo, &system) != 0 || system.freeswap != system.totalswap;
}

// Reading a device's memory can have side effects.
bool IsDevice(const Mapping& mapping) {
  TextCursor path(mapping.path);
  return path.Accept("/dev/") && !path.Accept("zero") && !path.Accept("shm/");
}

}  // namespace

bool MemoryReader::CopyIfReadable(Range range, void* to) {
  if (!map_.IsReadable(range)) return false;
  if (changing_) return CopyThroughKernel(range, to);
  if (map_.Find(range.begin)->inode != 0 && ReadableStart(range).end != range.end) return false;
  std::memcpy(to, PointerTo(range.begin), range.size());
  return true;
}

MemoryReader::Piece MemoryReader::NextPiece(Range range) {
  for (const Mapping* mapping = map_.FirstEndingAfter(range.begin);
       mapping != map_.end() && mapping->extent.begin < range.end; ++mapping) {
    if (!mapping->readable || IsDevice(*mapping)) continue;
    Range part = range.ClippedTo(mapping->extent);
    const bool from_file = mapping->inode != 0;
    if (!from_file && !changing_) {
      last_ = mapping->extent;
      // A part smaller than a page needs no probe: guards and protection keys cover whole pages.
      if (part.size() < kLeastPage) return {part, PointerTo<const Address>(part.begin)};
    }
    if (from_file || part.size() >= kSparseSize) part = FirstTouchedRun(part);
    if (part.empty()) continue;
    if (const Range direct = changing_ ? Range{} : ReadableStart(part); !direct.empty()) {
      return {direct, PointerTo<const Address>(direct.begin)};
    }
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

void MemoryReader::DescribePages(Address first, std::size_t count) {
  const std::size_t bytes = count * sizeof(std::uint64_t);
  if (!page_map_) page_map_.emplace("/proc/thread-self/pagemap");
  const std::size_t offset = first / PageSize() * sizeof(std::uint64_t);
  if (page_map_->ReadAt(page_entries_.begin(), bytes, offset) == static_cast<long>(bytes)) return;
  // Without pagemap, use mincore. It cannot tell an untouched page from a swapped one, so if
  // anything is swapped, every page counts as touched.
  MappedVector<std::uint8_t> resident;
  const bool is_known = !IsAnythingSwapped() && resident.Resize(count) &&
                        SystemCall(SYS_mincore, first, count * PageSize(), resident.begin()) == 0;
  for (std::size_t index = 0; index < count; ++index) {
    page_entries_[index] = !is_known || (resident[index] & 1) != 0 ? kPresent : 0;
  }
}

bool MemoryReader::IsTouched(Address page, Address end) {
  constexpr std::size_t kMostEntries = 8192;
  const auto page_bits = static_cast<unsigned>(__builtin_ctzl(PageSize()));
  if (!described_pages_.Contains(page)) {
    const std::size_t count = std::min(((end - 1 - page) >> page_bits) + 1, kMostEntries);
    if (!page_entries_.Resize(count)) return false;
    DescribePages(page, count);
    described_pages_ = {page, page + (count << page_bits)};
  }
  return (page_entries_[(page - described_pages_.begin) >> page_bits] & (kPresent | kSwapped)) != 0;
}

}  // namespace leakgate::runtime
