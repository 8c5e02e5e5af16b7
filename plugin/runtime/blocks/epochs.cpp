#include "runtime/blocks/epochs.hpp"

#include "runtime/base/id_table.hpp"
#include "runtime/base/locks.hpp"
#include "runtime/core/fault.hpp"

namespace leakgate::runtime {
namespace {

IdTable<Context, kContextIdBits> contexts;
ImmortalVector<Address> region_log;

}  // namespace

ContextId NewContext(Context context) {
  const ScopedLock lock(LockFor(LockName::kEpochs));
  const ContextId id = contexts.Add();
  if (id == kNoContext) {
    RecordFault("the run has more tests and threads than leakgate can number. Shard it");
  } else {
    contexts[id] = context;
  }
  return id;
}

const Context& GetContext(ContextId id) { return contexts[id]; }

ContextId NextContext() { return contexts.last() + 1; }

void LogTouchedRegion(Address region, std::atomic<Epoch>& region_epoch) {
  const ScopedLock lock(LockFor(LockName::kEpochs));
  const Epoch epoch = current_epoch.load(std::memory_order_relaxed);
  if (region_epoch.load(std::memory_order_relaxed) == epoch) return;
  region_epoch.store(epoch, std::memory_order_relaxed);
  region_log.Append(region);
}

Epoch AdvanceEpoch(MappedVector<Address>& touched_regions) {
  const ScopedLock lock(LockFor(LockName::kEpochs));
  for (const Address region : region_log) touched_regions.Append(region);
  region_log.Clear();
  return current_epoch.fetch_add(1) + 1;
}

}  // namespace leakgate::runtime
