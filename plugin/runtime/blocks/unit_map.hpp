#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// One bit for each unit of some memory. A gap is a run of clear bits. One thread may change the map
// while others read it. Starts as zeroed memory.
template <std::size_t kUnits>
class UnitMap {
 public:
  static constexpr Range kAll{0, kUnits};

  [[gnu::always_inline]] void Set(std::size_t unit) {
    Write(unit / 64, Read(unit / 64) | std::uint64_t{1} << unit % 64);
  }
  [[gnu::always_inline]] void Set(Range units) {
    ForEachWord(units, [this](std::size_t word, auto bits) { Write(word, Read(word) | bits); });
  }
  void Clear(Range units = kAll) {
    ForEachWord(units, [this](std::size_t word, auto bits) { Write(word, Read(word) & ~bits); });
  }
  void CopyFrom(const UnitMap& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) Write(word, other.Read(word));
  }

  [[nodiscard]] std::size_t Count(Range units) const {
    std::size_t count = 0;
    for (Range run = RunFrom(units.begin); run.begin < units.end; run = RunFrom(run.end)) {
      count += run.ClippedTo(units).size();
    }
    return count;
  }

  // The first gap, or run of set bits, from `unit` on. Empty if there is none.
  [[nodiscard]] Range GapFrom(std::size_t unit) const { return RunFrom(unit, false); }
  [[nodiscard]] Range RunFrom(std::size_t unit, bool is_set = true) const {
    const std::size_t begin = First(unit, is_set);
    return {begin, First(begin, !is_set)};
  }
  // The first gap of at least `least` units from `unit` on. Empty if there is none.
  [[nodiscard]] Range GapFor(std::size_t least, std::size_t unit) const {
    Range gap = GapFrom(unit);
    while (!gap.empty() && gap.size() < least) gap = GapFrom(gap.end);
    return gap;
  }

 private:
  [[nodiscard]] std::uint64_t Read(std::size_t word) const {
    return words_[word].load(std::memory_order_relaxed);
  }
  void Write(std::size_t word, std::uint64_t bits) {
    words_[word].store(bits, std::memory_order_relaxed);
  }

  template <typename Visit>
  [[gnu::always_inline]] static void ForEachWord(Range units, Visit visit) {
    for (std::size_t unit = units.begin; unit < units.end; unit = AlignUp(unit + 1, 64)) {
      const std::size_t count = std::min<std::size_t>(units.end - unit, 64);
      visit(unit / 64, ~std::uint64_t{0} >> (64 - count) << unit % 64);
    }
  }

  [[nodiscard]] std::size_t First(std::size_t from, bool is_set) const {
    const std::uint64_t flip = is_set ? 0 : ~std::uint64_t{0};
    std::uint64_t wanted = ~std::uint64_t{0} << from % 64;
    for (std::size_t word = from / 64; word < words_.size(); ++word, wanted = ~std::uint64_t{0}) {
      const std::uint64_t bits = (Read(word) ^ flip) & wanted;
      if (bits != 0) return word * 64 + __builtin_ctzl(bits);
    }
    return kUnits;
  }

  std::array<std::atomic<std::uint64_t>, kUnits / 64> words_;
};

// Rounds `bytes` up to one of 2^step_bits sizes between two powers of two. The spare bytes let
// realloc grow a block in place, so that growing by small steps takes linear time.
constexpr std::size_t RoundUpToSizeClass(std::size_t bytes, unsigned step_bits) {
  return AlignUp(bytes, std::size_t{1} << (63 - __builtin_clzl(bytes) - step_bits));
}

}  // namespace leakgate::runtime
