#include "runtime/history/last_holders.hpp"

#include <array>

#include "runtime/base/locks.hpp"
#include "runtime/blocks/block_table.hpp"

namespace leakgate::runtime {
namespace {

struct Record {
  Address target;
  ContextId context;  // The target's. It tells the target from a later block at its address.
  LastHolder holder;

  [[nodiscard]] bool IsAbout(const Block& block) const {
    return target == block.begin && context == block.context;
  }
};

std::array<Record, 4096> records;

// Blocks that were allocated together get neighbouring records, which spares page faults.
Record& RecordFor(Address target) {
  return records[target / BlockTable::kGranule % records.size()];
}

}  // namespace

void RecordLastHolder(const Block& target, const LastHolder& holder) {
  const ScopedLock lock(LockFor(LockName::kHistory));
  Record& record = RecordFor(target.begin);
  // A lost block is never freed, so this keeps its record until its test ends.
  Block rival;
  if (record.target != target.begin && block_table.Find(record.target, rival) &&
      record.IsAbout(rival) &&
      GetContext(rival.context).epoch >= GetContext(target.context).epoch) {
    return;
  }
  record = {target.begin, target.context, holder};
}

std::optional<LastHolder> FindLastHolder(const Block& target) {
  const ScopedLock lock(LockFor(LockName::kHistory));
  const Record& record = RecordFor(target.begin);
  return record.IsAbout(target) ? std::optional(record.holder) : std::nullopt;
}

void MarkStacksOfLastHolders() {
  for (Record& record : records) {
    if (record.target == 0) continue;
    if (Block target; !block_table.Find(record.target, target) || !record.IsAbout(target))
      record = {};
    stack_depot.Mark(record.holder.allocation_stack);
    stack_depot.Mark(record.holder.free_stack);
  }
}

}  // namespace leakgate::runtime
