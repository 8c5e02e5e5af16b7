#include "runtime/accounting/stack_counts.hpp"

#include <algorithm>
#include <array>

#include "runtime/base/pages.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/settings.hpp"

namespace leakgate::runtime {
namespace {

struct Counter {
  std::atomic<std::uint64_t> blocks;
  std::atomic<std::uint64_t> bytes;

  void Add(const Block& block) {
    blocks.fetch_add(1, std::memory_order_release);
    bytes.fetch_add(block.size, std::memory_order_release);
  }
};

struct Counters {
  Counter allocated;
  Counter freed;
  std::atomic<bool> is_jni;
};

Counters own_counters;

constexpr unsigned kChunkBits = 13;
using Chunk = std::array<Counters, 1U << kChunkBits>;
std::array<std::atomic<Chunk*>, 1U << (kStackIdBits - kChunkBits)> chunks;

Counters* CountersOf(StackId stack) {
  if (stack == kEmptyStack) return nullptr;
  std::atomic<Chunk*>& slot = chunks[stack >> kChunkBits];
  Chunk* chunk = slot.load(std::memory_order_acquire);
  if (Unlikely(chunk == nullptr)) {
    auto* fresh = MapZeroed<Chunk>();
    if (fresh == nullptr) return nullptr;
    if (slot.compare_exchange_strong(chunk, fresh)) {
      chunk = fresh;
    } else {
      UnmapPages(fresh, sizeof(Chunk));
    }
  }
  return &(*chunk)[stack % chunk->size()];
}

Counters* CountersOf(const Block& block) {
  return block.state == BlockState::kOwn ? &own_counters : CountersOf(block.stack);
}

StackCount Read(StackId stack, const Counters& counters) {
  // Read the frees first. If other threads are running, the live count then errs high, not below 0.
  const std::uint64_t freed_blocks = counters.freed.blocks.load();
  const std::uint64_t freed_bytes = counters.freed.bytes.load();
  const std::uint64_t blocks = counters.allocated.blocks.load();
  const std::uint64_t bytes = counters.allocated.bytes.load();
  return {stack,
          blocks - std::min(blocks, freed_blocks),
          bytes - std::min(bytes, freed_bytes),
          blocks,
          bytes,
          counters.is_jni.load()};
}

}  // namespace

void StartCountingStacks() {
  if (counting_stacks.exchange(true)) return;
  block_table.ForEach(CountAllocation);
  settings.accounts.fetch_add(1);
}

bool CountAllocation(const Block& block) {
  stack_depot.Keep(block.stack);
  Counters* counters = CountersOf(block);
  if (counters != nullptr) counters->allocated.Add(block);
  return counters != nullptr && counters != &own_counters;
}

void CountFree(const Block& block) {
  if (Counters* counters = CountersOf(block)) counters->freed.Add(block);
}

void RecountAllocation(const Block& was, const Block& now) {
  if (Counters* counters = CountersOf(was)) {
    counters->allocated.blocks.fetch_sub(1);
    counters->allocated.bytes.fetch_sub(was.size);
  }
  CountAllocation(now);
}

void CountJniAcquisition(StackId stack) {
  if (Counters* counters = CountersOf(stack)) {
    counters->is_jni.store(true, std::memory_order_relaxed);
    counters->allocated.Add({});
  }
}

void CountJniRelease(StackId stack) {
  if (Counters* counters = CountersOf(stack)) counters->freed.Add({});
}

std::uint64_t OwnBytes() { return Read(kEmptyStack, own_counters).live_bytes; }

void CopyStackCounts(MappedVector<StackCount>& counts) {
  for (std::size_t high = 0; high < chunks.size(); ++high) {
    const Chunk* chunk = chunks[high].load(std::memory_order_acquire);
    for (std::size_t low = 0; chunk != nullptr && low < chunk->size(); ++low) {
      const StackCount count = Read(static_cast<StackId>(high << kChunkBits | low), (*chunk)[low]);
      if (count.allocated_blocks != 0) counts.Append(count);
    }
  }
}

}  // namespace leakgate::runtime
