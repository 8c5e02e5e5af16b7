#include "runtime/blocks/quarantine.hpp"

#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "runtime/base/locks.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/sweep_trigger.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {
namespace {

// A block of this size releases its pages at once, so in quarantine it costs little but addresses.
constexpr std::size_t kHugeBlock = 4 << 20;

// Guarded by LockName::kHeap.
ImmortalVector<Range> unswept;
ImmortalVector<Range> released;
std::size_t kept_by_last_sweep = 0;  // So many blocks at the start of `unswept`.

std::atomic<std::size_t> held_addresses{0};
std::atomic<std::size_t> most_addresses{0};  // 0 until FitQuarantineToLimits first runs.

// Roughly the memory that a block takes while it waits.
std::size_t CostOf(Range block) {
  return block.size() >= kHugeBlock ? block.size() / 64 : block.size() + 2 * sizeof(Range);
}

// The most bytes that the quarantine may hold. Released pages count too: fork can fail if the
// process has mapped more memory than the machine has, even untouched.
std::size_t ReadMostAddresses() {
  struct sysinfo machine {};
  kernel::MachineMemory(machine);
  return std::min<std::size_t>(machine.totalram * machine.mem_unit / 2, AddressSpaceLimit() / 8);
}

// Frees blocks from `list` until their CostOf adds up to `cost`, and returns that sum. The
// allocator is called outside our lock: a fork can hold the allocator's lock while it waits for
// ours.
std::size_t GiveBack(ImmortalVector<Range>& list, std::size_t cost) {
  std::size_t given = 0;
  std::array<Range, 32> blocks;
  for (std::size_t count = blocks.size(); count == blocks.size();) {
    {
      const ScopedLock lock(LockFor(LockName::kHeap));
      for (count = 0; count < blocks.size() && given < cost && !list.empty(); ++count) {
        blocks[count] = list.TakeLast();
        given += CostOf(blocks[count]);
      }
    }
    std::size_t addresses = 0;
    for (std::size_t index = 0; index < count; ++index) {
      addresses += blocks[index].size();
      block_table.Erase(blocks[index].begin);
      next_allocator.free(PointerTo(blocks[index].begin));
    }
    held_addresses.fetch_sub(addresses, std::memory_order_relaxed);
  }
  return given;
}

}  // namespace

std::size_t HandIn(QuarantineBatch& batch) {
  std::size_t cost = 0;
  const ScopedLock lock(LockFor(LockName::kHeap));
  for (std::size_t index = 0; index < batch.count; ++index) {
    cost += CostOf(batch.blocks[index]);
    unswept.Append(batch.blocks[index]);
  }
  batch.count = 0;
  held_addresses.fetch_add(std::exchange(batch.bytes, 0), std::memory_order_relaxed);
  sweep_trigger.CountMemory(cost);
  return cost;
}

void AddToQuarantine(QuarantineBatch& batch, Range block) {
  if (block.size() >= kHugeBlock) DropPages(block);
  batch.blocks[batch.count++] = block;
  batch.bytes += block.size();
  if (batch.count < batch.blocks.size() && batch.bytes < SweepTrigger::kBytesAtOnce) return;
  // Free only as much as has just come in. Freeing all released blocks at once would make the
  // allocator trim its heap and then regrow it.
  GiveBack(released, HandIn(batch));
  const std::size_t held = held_addresses.load(std::memory_order_relaxed);
  if (held > most_addresses.load(std::memory_order_relaxed)) FitQuarantineToLimits();
  // Near the limit, sweep sooner, so that no block has to be freed unswept.
  if (held > most_addresses.load(std::memory_order_relaxed) / 2)
    sweep_trigger.CountMemory(block.size());
}

void GiveBackSweptBlocks() { GiveBack(released, SIZE_MAX); }

void EmptyQuarantine(const char* cause) {
  GiveBackSweptBlocks();
  if (GiveBack(unswept, SIZE_MAX) != 0 && cause != nullptr) NoteEarlyReuse(cause);
}

void FitQuarantineToLimits() {
  const std::size_t most = ReadMostAddresses();
  most_addresses.store(most);
  if (held_addresses.load() <= most) return;
  GiveBackSweptBlocks();
  while (held_addresses.load() > most && GiveBack(unswept, 1) != 0)
    NoteEarlyReuse(kShortOfAddresses);
}

std::array<const ImmortalVector<Range>*, 2> QuarantinedBlocks() { return {&unswept, &released}; }

bool HasUnsweptBlocks() { return !unswept.empty(); }

void ReleaseUnmarkedBlocks() {
  std::size_t index = 0;
  unswept.EraseIf([&index](Range block) {
    const bool was_kept = index++ < kept_by_last_sweep;
    if (!block_table.IsMarked(block.begin)) return released.Append(block);
    // Most stale pointers are soon overwritten. One that lasts through two sweeps may stay for
    // long, so release its block's pages.
    if (was_kept) DropPages(block);
    return false;
  });
  kept_by_last_sweep = unswept.size();
}

}  // namespace leakgate::runtime
