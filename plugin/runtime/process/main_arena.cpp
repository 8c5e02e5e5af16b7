#include "runtime/process/main_arena.hpp"

#include <cstddef>

#include "runtime/process/elf_image.hpp"
#include "runtime/process/glibc.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kBins = 127;
constexpr std::size_t kBinSize = 2 * sizeof(Address);

// Both of its links lead to the chunk that it pretends to be.
bool IsEmptyBin(Address bin) {
  return Load(bin) == bin - kBinSize && Load(bin + sizeof(Address)) == bin - kBinSize;
}

Range DataOfLibc() {
  const link_map* libc = LinkMapAt(glibc.libc.begin);
  if (libc == nullptr) return {};
  const ElfImage image(*libc, glibc.libc.begin);
  Range data;
  for (const auto& segment : image) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) data = image.Extent(segment);
  }
  return {AlignUp(data.begin, sizeof(Address)), data.end};
}

}  // namespace

// The arena has no exported name, but its bins are unmistakable, and the word comes just before.
void FindLastRemainder() {
  if (!next_allocator.is_glibc()) return;
  next_allocator.free(next_allocator.malloc(1));  // Sets the arena up.
  const Range data = DataOfLibc();
  for (Address first = data.begin; first + kBins * kBinSize <= data.end; first += sizeof(Address)) {
    std::size_t bins = 0;
    while (bins < kBins && IsEmptyBin(first + bins * kBinSize)) ++bins;
    if (bins == kBins) {
      last_remainder = first - sizeof(Address);
      return;
    }
  }
}

}  // namespace leakgate::runtime
