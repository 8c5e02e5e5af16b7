#include "runtime/process/touched_pages.hpp"

#include <sys/ioctl.h>
#include <sys/sysinfo.h>

#include <algorithm>

#include "runtime/base/pages.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {
namespace {

// From this size on, a byte for each page is too slow an answer.
constexpr std::size_t kVastRange = 1 << 30;

// The kernel's PAGEMAP_SCAN, from Linux 6.7 on, which older headers lack.
struct PageRun {
  Range pages;
  std::uint64_t categories;
};
struct PageQuery {
  std::uint64_t size = sizeof(PageQuery);
  std::uint64_t flags = 0;
  Range pages;
  Address walk_end = 0;
  PageRun* runs = nullptr;
  std::uint64_t most_runs = 1;
  std::uint64_t most_pages = 0;
  std::uint64_t inverted = 0;
  std::uint64_t required = 0;
  std::uint64_t any_of = 1U << 3 | 1U << 4;  // PAGE_IS_PRESENT and PAGE_IS_SWAPPED.
  std::uint64_t returned = 0;
};
constexpr unsigned long kScanPages = _IOWR('f', 16, PageQuery);

bool IsAnythingSwapped() {
  struct sysinfo system {};
  return kernel::MachineMemory(system) != 0 || system.freeswap != system.totalswap;
}

// A mapping can reach far past the end of its file, where every page faults.
Range BeforeEndOfFile(Range range) {
  Range unknown{AlignDown(range.begin, kLeastPage), AlignUp(range.end, kLeastPage)};
  if (CanRead(unknown.end - kLeastPage)) return range;
  while (!unknown.empty()) {
    const Address middle = AlignDown(unknown.begin + unknown.size() / 2, kLeastPage);
    unknown =
        CanRead(middle) ? Range{middle + kLeastPage, unknown.end} : Range{unknown.begin, middle};
  }
  return range.ClippedTo({0, unknown.begin});
}

const std::uint8_t* FirstNonzero(const std::uint8_t* at, const std::uint8_t* end) {
  while (end - at >= 8 && Load<std::uint64_t>(AddressOf(at)) == 0) at += 8;
  return std::find_if(at, end, [](std::uint8_t byte) { return byte != 0; });
}

}  // namespace

bool AreAllPagesResident() {
  static std::optional<bool> answer;
  if (!answer) {
    std::uint8_t resident = 0;
    void* page = MapPages(PageSize());
    kernel::Residence(AddressOf(page), PageSize(), &resident);
    if (page != nullptr) UnmapPages(page, PageSize());
    answer = resident != 0;
  }
  return *answer;
}

Range TouchedPages::InReach(Range range) const {
  if (map_ != nullptr) return range;
  if (AreAllPagesResident()) return range.ClippedTo({0, range.begin + (1 << 20)});
  return may_open_files_ ? range : range.ClippedTo({0, range.begin + 4 * kVastRange});
}

Range TouchedPages::FirstRun(Range range) {
  if (map_ == nullptr) return FirstRunIn(range, false);
  for (const Mapping* mapping = map_->FirstEndingAfter(range.begin);
       mapping != map_->end() && mapping->extent.begin < range.end; ++mapping) {
    const Range part = range.ClippedTo(mapping->extent);
    const Range run = mapping->shared && mapping->is_of_file() ? BeforeEndOfFile(part)
                                                               : FirstRunIn(part, mapping->shared);
    if (!run.empty()) return run;
  }
  return {range.end, range.end};
}

Range TouchedPages::FirstRunIn(Range range, bool is_shared) {
  const std::size_t page_size = PageSize();
  if (range.size() >= kVastRange && !is_shared && may_open_files_) {
    if (const std::optional<Range> run = SearchPageTables(range)) return *run;
  }
  for (; !range.empty(); range.begin = std::min(described_.end, range.end)) {
    if (!described_.Contains(range.begin) && !Describe(range, is_shared)) return range;
    const auto entry = [&](Address address) {
      return is_touched_.begin() + (address - described_.begin) / page_size;
    };
    const std::uint8_t* last = entry(std::min(range.end, described_.end) - 1) + 1;
    const std::uint8_t* first = FirstNonzero(entry(range.begin), last);
    if (first == last) continue;
    const Address begin = described_.begin + (first - is_touched_.begin()) * page_size;
    return range.ClippedTo({begin, begin + (std::find(first, last, 0) - first) * page_size});
  }
  return range;
}

std::optional<Range> TouchedPages::SearchPageTables(Range range) {
  PageRun run{};
  PageQuery query;
  query.pages = {AlignDown(range.begin, PageSize()), AlignUp(range.end, PageSize())};
  query.runs = &run;
  const long count = kernel::Control(PageMap().descriptor(), kScanPages, &query);
  if (count < 0) return std::nullopt;
  return count == 0 ? Range{range.end, range.end} : range.ClippedTo(run.pages);
}

// Describes the first pages of `range`. False if the kernel does not tell.
bool TouchedPages::Describe(Range range, bool is_shared) {
  const std::size_t page_size = PageSize();
  const Address first = AlignDown(range.begin, page_size);
  const std::size_t count = std::min((range.end - first - 1) / page_size + 1, kScratchBytes);
  described_ = {};
  if (!is_touched_.Resize(count)) return false;
  described_ = {first, first + count * page_size};
  long result = kernel::Residence(first, described_.size(), is_touched_.begin());
  if (result == -ENOMEM) {  // Part of it is not mapped.
    std::fill(is_touched_.begin(), is_touched_.end(), 0);
    for (std::size_t index = 0; index < count; ++index) {
      kernel::Residence(first + index * page_size, page_size, &is_touched_[index]);
    }
    result = 0;
  }
  // Ask about swap second: a page that was out a moment ago still is.
  if (result == 0 && (!may_open_files_ || !IsAnythingSwapped())) return true;
  if (may_open_files_ && !is_shared && DescribeByPageMap()) return true;
  described_ = {};
  return false;
}

bool TouchedPages::DescribeByPageMap() {
  constexpr std::uint64_t kPresentOrSwapped = std::uint64_t{3} << 62;
  MappedVector<std::uint64_t> entries;
  const std::size_t bytes = is_touched_.size() * sizeof(std::uint64_t);
  const std::size_t offset = described_.begin / PageSize() * sizeof(std::uint64_t);
  if (!entries.Resize(is_touched_.size()) ||
      PageMap().ReadAt(entries.begin(), bytes, offset) != static_cast<long>(bytes)) {
    return false;
  }
  std::transform(entries.begin(), entries.end(), is_touched_.begin(),
                 [](std::uint64_t entry) { return (entry & kPresentOrSwapped) != 0; });
  return true;
}

const ScopedFile& TouchedPages::PageMap() {
  return page_map_ ? *page_map_ : page_map_.emplace(kernel::kPageMapFile);
}

}  // namespace leakgate::runtime
