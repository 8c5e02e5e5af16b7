// Assertions about the memory that one statement uses. Each takes a streamed message, as
// GoogleTest's own do.
#pragma once

#include <gtest/gtest.h>
#include <leakgate/abi.h>

#include <cstdint>
#include <leakgate/library.hpp>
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
  [[gnu::noinline]] static void Run(const Body& body) {
    body();
  }

  // With checking off there is no handle, and the statement runs once.
  [[gnu::noinline]] bool ShouldRun() {
    if (handle_ == nullptr) return !std::exchange(has_run_, true);
    const int again = LEAKGATE_CALL(leakgate_run_statement(handle_, __builtin_frame_address(0)));
    asm volatile("");  // Prevents a tail call: the scan needs this frame.
    return again != 0;
  }

  [[gnu::noinline]] testing::AssertionResult End(const char* text) {
    if (handle_ == nullptr) return testing::AssertionSuccess();
    const Failures failure(LEAKGATE_CALL(
        leakgate_end_statement(std::exchange(handle_, nullptr), __builtin_frame_address(0))));
    if (failure == nullptr) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "Statement: " << text << "\n" << failure->message;
  }

 private:
  leakgate_statement* handle_;
  bool has_run_ = false;
};

template <typename Body>
[[gnu::always_inline]] inline testing::AssertionResult CheckStatement(leakgate_assertion assertion,
                                                                      std::uint64_t limit,
                                                                      const char* text,
                                                                      const Body& body) {
  Statement statement(assertion, limit);
  while (statement.ShouldRun()) Statement::Run(body);
  return statement.End(text);
}

}  // namespace leakgate::internal

#define LEAKGATE_CHECK_STATEMENT(on_failure, assertion, limit, ...)                                \
  GTEST_ASSERT_(::leakgate::internal::CheckStatement(assertion, static_cast<std::uint64_t>(limit), \
                                                     #__VA_ARGS__, [&] { __VA_ARGS__; }),          \
                on_failure)

// Passes if the statement leaks no block.
#define EXPECT_NO_LEAKS(...) \
  LEAKGATE_CHECK_STATEMENT(GTEST_NONFATAL_FAILURE_, LEAKGATE_ASSERT_NO_LEAKS, 0, __VA_ARGS__)
#define ASSERT_NO_LEAKS(...) \
  LEAKGATE_CHECK_STATEMENT(GTEST_FATAL_FAILURE_, LEAKGATE_ASSERT_NO_LEAKS, 0, __VA_ARGS__)

// Passes if the statement holds no more memory after many runs than after a few. It runs 1,024
// times, or as few as 64 if it is slow. While memory grows it goes on to 4,096 runs, and then about
// as many again to confirm the growth.
#define EXPECT_NO_GROWTH(...) \
  LEAKGATE_CHECK_STATEMENT(GTEST_NONFATAL_FAILURE_, LEAKGATE_ASSERT_NO_GROWTH, 0, __VA_ARGS__)
#define ASSERT_NO_GROWTH(...) \
  LEAKGATE_CHECK_STATEMENT(GTEST_FATAL_FAILURE_, LEAKGATE_ASSERT_NO_GROWTH, 0, __VA_ARGS__)

// Passes if the calling thread allocates nothing in the statement.
#define EXPECT_NO_ALLOCATIONS(...) \
  LEAKGATE_CHECK_STATEMENT(GTEST_NONFATAL_FAILURE_, LEAKGATE_ASSERT_NO_ALLOCATIONS, 0, __VA_ARGS__)
#define ASSERT_NO_ALLOCATIONS(...) \
  LEAKGATE_CHECK_STATEMENT(GTEST_FATAL_FAILURE_, LEAKGATE_ASSERT_NO_ALLOCATIONS, 0, __VA_ARGS__)

// Passes if the blocks that the calling thread allocates in the statement never total more than
// `bytes` at one time.
#define EXPECT_PEAK_BYTES_LE(bytes, ...) \
  LEAKGATE_CHECK_STATEMENT(GTEST_NONFATAL_FAILURE_, LEAKGATE_ASSERT_PEAK_BYTES, bytes, __VA_ARGS__)
#define ASSERT_PEAK_BYTES_LE(bytes, ...) \
  LEAKGATE_CHECK_STATEMENT(GTEST_FATAL_FAILURE_, LEAKGATE_ASSERT_PEAK_BYTES, bytes, __VA_ARGS__)
