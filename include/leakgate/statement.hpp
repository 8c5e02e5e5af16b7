// Runs the statement of an assertion, under any test framework. Not for direct use.
#pragma once

#include <leakgate/abi.h>

#include <cstdint>
#include <exception>
#include <leakgate/library.hpp>
#include <string>
#include <utility>

namespace leakgate::internal {

class Statement {
 public:
  Statement([[maybe_unused]] leakgate_assertion assertion, [[maybe_unused]] std::uint64_t limit)
      : handle_(LEAKGATE_CALL(leakgate_begin_statement(assertion, limit))) {}
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() {
    if (handle_ != nullptr) LEAKGATE_CALL(leakgate_end_statement(handle_, nullptr));
  }

  // The statement gets a frame of its own, so that stale pointers in its locals are off the live
  // stack by the time of the scan.
  template <typename Body>
  LEAKGATE_NOINLINE void Run(const Body& body) const {
#ifdef __cpp_exceptions
    try {
      body();
    } catch (const std::exception&) {
      // The program may have turned std::bad_alloc into an error of its own.
      if (handle_ == nullptr || LEAKGATE_CALL(leakgate_has_failed_allocation(handle_)) == 0) throw;
    }
#else
    body();
#endif
  }

  // With checking off there is no handle, and the statement runs once.
  LEAKGATE_NOINLINE bool ShouldRun() {
    if (handle_ == nullptr) return !std::exchange(has_run_, true);
    const int again = LEAKGATE_CALL(leakgate_run_statement(handle_, LEAKGATE_THIS_FRAME()));
    LEAKGATE_KEEP_FRAME();
    return again != 0;
  }

  LEAKGATE_NOINLINE std::string End(const char* text) {
    if (handle_ == nullptr) return {};
    const Failures failure(LEAKGATE_CALL(
        leakgate_end_statement(std::exchange(handle_, nullptr), LEAKGATE_THIS_FRAME())));
    if (failure == nullptr) return {};
    return std::string("Statement: ") + text + "\n" + failure->message;
  }

 private:
  leakgate_statement* handle_;
  bool has_run_ = false;
};

// The failure's message, or empty if the assertion holds.
template <typename Body>
LEAKGATE_ALWAYS_INLINE inline std::string CheckStatement(leakgate_assertion assertion,
                                                         std::uint64_t limit, const char* text,
                                                         const Body& body) {
  Statement statement(assertion, limit);
  while (statement.ShouldRun()) statement.Run(body);
  return statement.End(text);
}

}  // namespace leakgate::internal
