#pragma once

#include <leakgate/abi.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "check/session/session.hpp"

namespace leakgate::check {

// An assertion about one statement, such as EXPECT_NO_LEAKS.
class Statement {
 public:
  static std::unique_ptr<Statement> Begin(Session& session, leakgate_assertion assertion,
                                          std::uint64_t limit);
  Statement() = default;
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  virtual ~Statement() = default;

  virtual bool ShouldRun(const void* /*frame*/) { return runs_++ == 0; }
  [[nodiscard]] virtual bool HasFailedAllocation() const { return false; }
  virtual std::vector<Failure> End(const void* frame) = 0;

 private:
  std::uint64_t runs_ = 0;
};

}  // namespace leakgate::check
