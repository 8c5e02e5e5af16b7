#include "runtime/scan/storage_kinds.hpp"

#include <algorithm>

#include "runtime/base/locks.hpp"

namespace leakgate::runtime {
namespace {

ImmortalVector<StorageKind> settled_kinds;  // Sorted by stack, and guarded by LockName::kScan.

const StorageKind* FirstKindFrom(StackId stack) {
  return std::partition_point(settled_kinds.begin(), settled_kinds.end(),
                              [stack](const StorageKind& kind) { return kind.stack < stack; });
}

}  // namespace

void SettleStorageKind(const StorageKind& kind) {
  const ScopedLock lock(LockFor(LockName::kScan));
  stack_depot.Keep(kind.stack);
  settled_kinds.Insert(FirstKindFrom(kind.stack) - settled_kinds.begin(), kind);
}

const StorageKind* FindStorageKind(StackId stack) {
  static constexpr StorageKind kWithoutFrames;
  if (stack == kEmptyStack) return &kWithoutFrames;
  const StorageKind* kind = FirstKindFrom(stack);
  return kind != settled_kinds.end() && kind->stack == stack ? kind : nullptr;
}

void AskForStorageKind(StackId stack, MappedVector<StackId>& unproven) {
  const StackId* place = std::lower_bound(unproven.begin(), unproven.end(), stack);
  if (place != unproven.end() && *place == stack) return;
  // Another thread may free the block before the check layer names its stack.
  stack_depot.Keep(stack);
  unproven.Insert(place - unproven.begin(), stack);
}

}  // namespace leakgate::runtime
