#include "runtime/accounting/budget.hpp"

#include <algorithm>
#include <utility>

#include "runtime/blocks/settings.hpp"

namespace leakgate::runtime {

Budget::Budget()
    : outer_(std::exchange(this_thread.budget, this)), first_epoch_(current_epoch.load()) {
  settings.accounts.fetch_add(1);
}

Budget::~Budget() {
  settings.accounts.fetch_sub(1);
  this_thread.budget = outer_;
}

// Updates `at_peak` lazily, so that a new peak need not visit every account. If the account has not
// changed since the last peak, its `outstanding` is still what it was at that peak.
void Budget::CatchUp(Account& account) const {
  if (std::exchange(account.peaks_seen, peaks_) != peaks_) account.at_peak = account.outstanding;
}

Budget::Account* Budget::AccountFor(const Block& block) {
  if (block.context == kNoContext) return nullptr;
  const Context& context = GetContext(block.context);
  if (context.epoch < first_epoch_ || context.thread != this_thread.record->id) return nullptr;
  const std::size_t index = std::partition_point(accounts_.begin(), accounts_.end(),
                                                 [&block](const Account& account) {
                                                   return account.stack < block.stack;
                                                 }) -
                            accounts_.begin();
  const auto is_there = [&] {
    return index < accounts_.size() && accounts_[index].stack == block.stack;
  };
  if (!is_there()) accounts_.Insert(index, {block.stack, {}, {}, {}, 0});
  if (!is_there()) return nullptr;
  stack_depot.Keep(block.stack);
  CatchUp(accounts_[index]);
  return &accounts_[index];
}

void Budget::Allocated(const Block& block) {
  for (Budget* budget = this; budget != nullptr; budget = budget->outer_) {
    Account* account = budget->AccountFor(block);
    if (account == nullptr) continue;
    for (Usage* usage : {&account->allocated, &account->outstanding}) {
      ++usage->blocks;
      usage->bytes += block.size;
    }
    budget->outstanding_bytes_ += block.size;
    if (budget->outstanding_bytes_ > budget->peak_bytes_) {
      budget->peak_bytes_ = budget->outstanding_bytes_;
      ++budget->peaks_;
    }
  }
}

void Budget::Freed(const Block& block) {
  for (Budget* budget = this; budget != nullptr; budget = budget->outer_) {
    Account* account = budget->AccountFor(block);
    if (account == nullptr) continue;
    --account->outstanding.blocks;
    account->outstanding.bytes -= block.size;
    budget->outstanding_bytes_ -= block.size;
  }
}

const MappedVector<Budget::Account>& Budget::Accounts() {
  for (Account& account : accounts_) CatchUp(account);
  return accounts_;
}

}  // namespace leakgate::runtime
