#include "runtime/scan/likely_paths.hpp"

#include <algorithm>
#include <array>

#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/settings.hpp"
#include "runtime/scan/marker.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::size_t kMostSuspects = 4096;
// In marked blocks.
constexpr std::size_t kLongSearch = 2'000;
constexpr std::size_t kVeryLongSearch = 100'000;

// The holder of each block, by open addressing. In place of its key, an entry has 16 bits of the
// key's hash: a wrong answer now and then does no harm.
class HolderTable {
 public:
  [[nodiscard]] bool empty() const { return used_ == 0; }

  // Forgets everything if it has to grow.
  void MakeRoomFor(std::size_t more) {
    if (used_ + more < entries_.size() / 4 * 3) return;
    // If most of the entries are about to be overwritten, the others are what may have to stay.
    const std::size_t size = std::max({2 * more, more < used_ / 2 ? 2 * used_ : 0, kMostSuspects});
    used_ = 0;
    if (!entries_.Resize(size)) entries_.Clear();
    std::fill(entries_.begin(), entries_.end(), 0);
  }

  void Set(Address block, Address holder) {
    if (entries_.empty()) return;
    Address& entry = EntryFor(block);
    used_ += static_cast<std::size_t>(entry == 0);
    entry = TagOf(block) | (holder & kAddressMask);
  }

  Address HolderOf(Address block) { return empty() ? 0 : EntryFor(block) & kAddressMask; }

 private:
  static Address Hash(Address block) { return block * 0x9E37'79B9'7F4A'7C15U; }
  static Address TagOf(Address block) { return (Hash(block) >> 16 | 1) << kAddressBits; }

  Address& EntryFor(Address block) {
    std::size_t index = (Hash(block) >> 32) * entries_.size() >> 32;
    while (entries_[index] != 0 && (entries_[index] & ~kAddressMask) != TagOf(block)) {
      if (++index == entries_.size()) index = 0;
    }
    return entries_[index];
  }

  ImmortalVector<Address> entries_;
  std::size_t used_ = 0;
};

HolderTable holder_table;
std::array<Address, 32> earlier_suspects{};
std::size_t next_earlier_suspect = 0;
std::size_t long_searches = 0;
std::size_t last_full_search = 0;
// After failures in a row, the paths rest for a number of scans that doubles.
std::size_t failures = 0;
std::size_t scans_to_rest = 0;

bool AreForced() { return settings.shortcuts.load() == Shortcuts::kAlways; }

}  // namespace

bool LikelyPaths::AreWorthTrying(const MappedVector<Block>& suspects) {
  if (suspects.empty() || settings.shortcuts.load() == Shortcuts::kNever) return false;
  return AreForced() ||
         (!holder_table.empty() && scans_to_rest == 0 && suspects.size() <= kMostSuspects);
}

LikelyPaths::LikelyPaths(const MappedVector<Block>& suspects, MemoryReader& reader) {
  constexpr std::size_t kMostBytes = 256;
  if (!bits_.Resize(kWords)) return;
  std::fill(bits_.begin(), bits_.end(), 0);
  for (const Address earlier : earlier_suspects) AddPathTo(earlier);
  for (const Block& suspect : suspects) {
    AddPathTo(suspect.begin);
    reader.ForEachWord(ExtentOf(suspect).ClippedTo({0, suspect.begin + kMostBytes}),
                       [this](Address, Address word) {
                         Block block;
                         if (block_table.FindAround(word & kAddressMask, block)) {
                           AddPathTo(block.begin);
                         }
                       });
  }
}

void LikelyPaths::AddPathTo(Address block) {
  // A path as long as a large list saves nothing.
  for (std::size_t steps = 0; block != 0 && !Has(block) && steps < kLongSearch; ++steps) {
    // Only the start: other pointers are found by straying from the path.
    bits_[block / kUnit / 64 % kWords] |= std::uint64_t{1} << block / kUnit % 64;
    block = holder_table.HolderOf(block);
  }
}

bool LikelyPaths::AddHolders(const MappedVector<Block>& suspects, MemoryReader& reader) {
  constexpr std::size_t kLargestHolder = 64 << 10;
  if (last_full_search < kVeryLongSearch && !AreForced()) return false;
  const Range targets{suspects[0].begin, ExtentOf(suspects.end()[-1]).end};
  block_table.ForEach([&](const Block& holder) {
    if (holder.size > kLargestHolder) return;
    reader.ForEachWord(ExtentOf(holder), [&](Address, Address word) {
      if (Unlikely(targets.Contains(word)) && Has(word)) AddPathTo(holder.begin);
    });
  });
  return true;
}

void LikelyPaths::Learn(const Marker& marker, const MappedVector<Block>& suspects, Trial trial) {
  if (trial == Trial::kSufficed) {
    failures = 0;
  } else {
    last_full_search = marker.marked_blocks();
    // Many processes scan only once or twice, and should not pay for the table.
    if (!AreForced() && (last_full_search < kLongSearch || ++long_searches < 3)) return;
    if (trial == Trial::kFailed && !AreForced()) {
      scans_to_rest = (std::size_t{1} << std::min<std::size_t>(++failures, 8)) / 8;
    } else if (scans_to_rest != 0) {
      --scans_to_rest;
    }
    if (scans_to_rest != 0) return;
  }
  holder_table.MakeRoomFor(marker.marked_blocks());
  for (std::size_t index = 0; index < marker.marked_blocks(); ++index) {
    holder_table.Set(marker.BeginOf(Marker::Holder::OfBlock(index)),
                     marker.BeginOf(marker.HolderOf(index)));
  }
  for (const Block& suspect : {suspects[0], suspects.end()[-1]}) {
    earlier_suspects[next_earlier_suspect++ % earlier_suspects.size()] = suspect.begin;
  }
}

}  // namespace leakgate::runtime
