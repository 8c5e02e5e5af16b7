#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "check/statements/statement.hpp"
#include "runtime/record.hpp"

namespace leakgate::check {

// Implements EXPECT_PEAK_BYTES_LE or, if `most_peak_bytes` is empty, EXPECT_NO_ALLOCATIONS.
class BudgetStatement : public Statement {
 public:
  BudgetStatement(Inspector& inspector, std::optional<std::uint64_t> most_peak_bytes);
  std::vector<Failure> End(const void* frame) override;

 private:
  std::vector<model::Finding> ResponsibleStacks();

  Inspector& inspector_;
  std::optional<std::uint64_t> most_peak_bytes_;
  std::optional<runtime::Budget> budget_;
};

}  // namespace leakgate::check
