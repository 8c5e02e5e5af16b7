#pragma once

#include <cerrno>
#include <cstdint>

#include "runtime/process/this_thread.hpp"
#include "runtime/unwind/stack_depot.hpp"

namespace leakgate::runtime {

// While one lives, one of its thread's allocations fails: the nth that comes from `stack`.
class InjectedFailure {
 public:
  InjectedFailure(StackId stack, std::uint64_t nth)
      : stack_(stack), left_(nth), outer_(this_thread.injected_failure) {
    this_thread.injected_failure = this;
  }
  InjectedFailure(const InjectedFailure&) = delete;
  InjectedFailure& operator=(const InjectedFailure&) = delete;
  ~InjectedFailure() { this_thread.injected_failure = outer_; }

  [[nodiscard]] bool has_happened() const { return left_ == 0; }

  // For the hooks. True, with errno set, if this allocation has to fail.
  [[gnu::always_inline]] static bool Strikes(StackId stack) {
    InjectedFailure* failure = this_thread.injected_failure;
    if (Likely(failure == nullptr) || failure->stack_ != stack || failure->has_happened() ||
        --failure->left_ != 0)
      return false;
    errno = ENOMEM;
    return true;
  }

 private:
  StackId stack_;
  std::uint64_t left_;
  InjectedFailure* outer_;
};

}  // namespace leakgate::runtime
