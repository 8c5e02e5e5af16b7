#include "runtime/history/last_holders.hpp"

#include <array>

#include "runtime/base/locks.hpp"
#include "runtime/blocks/block_table.hpp"

namespace leakgate::runtime {
namespace {

struct Record {
  Address target;
  ContextId context;  // The target's. It tells the target from a later block at its address.
  std::uint32_t depot_generation;
  LastHolder holder;

  [[nodiscard]] bool IsAbout(const Block& block) const {
    return target == block.begin && context == block.context &&
           depot_generation == stack_depot.generation();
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
  record = {target.begin, target.context, stack_depot.generation(), holder};
}

std::optional<LastHolder> FindLastHolder(const Block& target) {
  const ScopedLock lock(LockFor(LockName::kHistory));
  const Record& record = RecordFor(target.begin);
  return record.IsAbout(target) ? std::optional(record.holder) : std::nullopt;
}

}  // namespace leakgate::runtime
