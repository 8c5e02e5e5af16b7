#include "runtime/accounting/tally.hpp"

#include <algorithm>
#include <cstdlib>

#include "runtime/blocks/origin.hpp"

namespace leakgate::runtime {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr Epoch kNoTally = ~Epoch{0};
std::atomic<Epoch> first_epoch{kNoTally};
alignas(64) std::atomic<std::int64_t> shared_bytes{0};

bool IsCounted(const Block& block) {
  return block.context != kNoContext &&
         GetContext(block.context).epoch >= first_epoch.load(kRelaxed);
}

void Add(std::atomic<std::int64_t>& own_counter, std::int64_t amount) {
  own_counter.store(own_counter.load(kRelaxed) + amount, kRelaxed);
}

void ChangeOutstanding(ThreadTally& tally, std::int64_t change) {
  constexpr std::int64_t kMostUnshared = 16 << 10;
  Add(tally.unshared_bytes, change);
  if (std::abs(tally.unshared_bytes.load(kRelaxed)) > kMostUnshared) {
    shared_bytes.fetch_add(tally.unshared_bytes.exchange(0, kRelaxed), kRelaxed);
  }
}

// Includes the records of threads that have ended.
template <typename Visit>
void ForEachThreadTally(Visit visit) {
  const ScopedLock lock(LockFor(LockName::kThreads));
  for (const ThreadRecord* record = FirstThreadRecord(); record != nullptr; record = record->next) {
    if (record->heap != nullptr) visit(record->heap->tally);
  }
}

}  // namespace

void TallyAllocation(ThreadTally& tally, const Block& block) {
  if (!IsCounted(block)) return;
  const auto size = static_cast<std::int64_t>(block.size);
  Add(tally.blocks, 1);
  Add(tally.bytes, size);
  ChangeOutstanding(tally, size);
  const std::int64_t outstanding =
      shared_bytes.load(kRelaxed) + tally.unshared_bytes.load(kRelaxed);
  if (outstanding > tally.peak_bytes.load(kRelaxed)) tally.peak_bytes.store(outstanding, kRelaxed);
}

void TallyFree(ThreadTally& tally, const Block& block) {
  if (IsCounted(block)) ChangeOutstanding(tally, -static_cast<std::int64_t>(block.size));
}

void StartTally() {
  ForEachThreadTally([](ThreadTally& tally) {
    for (auto* counter : {&tally.blocks, &tally.bytes, &tally.unshared_bytes, &tally.peak_bytes}) {
      counter->store(0, kRelaxed);
    }
  });
  shared_bytes.store(0);
  if (first_epoch.exchange(current_epoch.load()) == kNoTally) settings.accounts.fetch_add(1);
}

Tally FinishTally() {
  if (first_epoch.exchange(kNoTally) != kNoTally) settings.accounts.fetch_sub(1);
  Tally sum;
  ForEachThreadTally([&sum](const ThreadTally& tally) {
    sum.blocks += tally.blocks.load(kRelaxed);
    sum.bytes += tally.bytes.load(kRelaxed);
    sum.peak_bytes = std::max<std::uint64_t>(sum.peak_bytes, tally.peak_bytes.load(kRelaxed));
  });
  return sum;
}

}  // namespace leakgate::runtime
