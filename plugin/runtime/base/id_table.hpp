#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/base/pages.hpp"

namespace leakgate::runtime {

// A growing array, indexed from 1. Items never move, so readers need no lock. Writers must share a
// lock.
template <typename T, unsigned kIdBits>
class IdTable {
 public:
  static constexpr std::uint32_t kNone = 0;

  // The id of a new, zeroed item, or kNone when ids or memory have run out.
  std::uint32_t Add() {
    const std::uint32_t id = last_.load(std::memory_order_relaxed) + 1;
    if (id >> kIdBits != 0) return kNone;
    Chunk*& chunk = chunks_[id >> kChunkBits];
    if (chunk == nullptr) chunk = MapChunk(id);
    if (chunk == nullptr) return kNone;
    last_.store(id, std::memory_order_release);
    return id;
  }

  T& operator[](std::uint32_t id) const { return (*chunks_[id >> kChunkBits])[id & kChunkMask]; }
  [[nodiscard]] std::uint32_t last() const { return last_.load(std::memory_order_acquire); }

 private:
  static constexpr unsigned kChunkBits = kIdBits / 2 + 1;
  static constexpr std::uint32_t kChunkMask = (1U << kChunkBits) - 1;
  using Chunk = std::array<T, kChunkMask + 1>;

  // Every chunk but the first is prefaulted: a table that has filled one chunk is likely to fill
  // the next, and one system call is cheaper than a fault for each page.
  [[gnu::noinline]] static Chunk* MapChunk(std::uint32_t first_id) {
    auto* chunk = MapZeroed<Chunk>();
    if (chunk != nullptr && first_id > kChunkMask) PrefaultPages(RangeOf(*chunk));
    return chunk;
  }

  std::atomic<std::uint32_t> last_{0};
  std::array<Chunk*, (1U << (kIdBits - kChunkBits))> chunks_{};
};

}  // namespace leakgate::runtime
