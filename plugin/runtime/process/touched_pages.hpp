#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/base/file.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/core/address.hpp"
#include "runtime/process/memory_map.hpp"

namespace leakgate::runtime {

// Whether mincore calls every page resident, as gVisor's does.
bool AreAllPagesResident();

// Tells which pages can hold something that the program wrote. To read the others would take time,
// and would give memory to a sparse arena. A page is left out only if the kernel says that it is
// - private, and neither present nor swapped (Documentation/admin-guide/mm/pagemap.rst), or
// - shared memory, not in the page cache while nothing is swapped (mincore(2)).
// A page table says nothing about shared memory, and a shared file's page can be on disk.
class TouchedPages {
 public:
  // Without a map, every page is taken to be private. Without `may_open_files`, swapped pages are
  // left out, and so is the far part of a vast range.
  TouchedPages(const MemoryMap* map, bool may_open_files)
      : map_(map), may_open_files_(may_open_files) {}

  // The first touched part of `range`. Empty, at the range's end, if there is none.
  Range FirstRun(Range range);

  // The part of `range` that is worth asking about.
  [[nodiscard]] Range InReach(Range range) const;

 private:
  Range FirstRunIn(Range range, bool is_shared);
  std::optional<Range> SearchPageTables(Range range);
  bool Describe(Range range, bool is_shared);
  bool DescribeByPageMap();
  const ScopedFile& PageMap();

  const MemoryMap* map_;
  bool may_open_files_;
  std::optional<ScopedFile> page_map_;
  Range described_;
  MappedVector<std::uint8_t> is_touched_;  // For each page of `described_`.
};

}  // namespace leakgate::runtime
