#pragma once

#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"

namespace leakgate::runtime {

// Counts what one thread allocates during this object's lifetime, for each stack. Budgets nest.
class Budget {
 public:
  struct Usage {
    std::uint64_t blocks = 0;
    std::uint64_t bytes = 0;
  };

  struct Account {
    StackId stack = kEmptyStack;
    Usage allocated;
    Usage outstanding;
    Usage at_peak;
    std::uint64_t peaks_seen = 0;
  };

  // Counts the calling thread's blocks from the current epoch on.
  Budget();
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget();

  // These also count the block in every enclosing budget.
  void Allocated(const Block& block);
  void Freed(const Block& block);

  [[nodiscard]] std::uint64_t peak_bytes() const { return peak_bytes_; }
  const MappedVector<Account>& Accounts();

 private:
  Account* AccountFor(const Block& block);
  void CatchUp(Account& account) const;

  Budget* outer_;
  Epoch first_epoch_;
  MappedVector<Account> accounts_;  // Sorted by stack.
  std::uint64_t outstanding_bytes_ = 0;
  std::uint64_t peak_bytes_ = 0;
  std::uint64_t peaks_ = 0;
};

}  // namespace leakgate::runtime
