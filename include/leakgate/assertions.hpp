// Assertions about the memory that one statement uses. Each takes a streamed message, as
// GoogleTest's own do. With another test framework, include this header after the framework's.
#pragma once
// Nested assertions declare the same variable, which is no reason for -Wshadow to warn.
#ifdef __GNUC__
#pragma GCC system_header
#endif

#include <cstdint>
#include <leakgate/current_test.hpp>
#include <leakgate/statement.hpp>
#include <string>

// An adapter's header has the last word, whether it comes before this one or after.
#if defined(LEAKGATE_RECORD_RESULT) || defined(GTEST_TEST)
#elif defined(CATCH_INTERNAL_LINEINFO)
#include <leakgate/frameworks/catch2_results.hpp>
#elif defined(BOOST_TEST_DECL)
#include <leakgate/frameworks/boost_test_results.hpp>
#elif defined(DOCTEST_VERSION_MAJOR) && !defined(DOCTEST_CONFIG_DISABLE)
#include <leakgate/frameworks/doctest_results.hpp>
#endif

#ifndef LEAKGATE_RECORD_RESULT
#include <gtest/gtest.h>
#define LEAKGATE_SUCCESS() static_cast<void>(0)
#define LEAKGATE_NONFATAL_FAILURE GTEST_NONFATAL_FAILURE_
#define LEAKGATE_FATAL_FAILURE GTEST_FATAL_FAILURE_
#endif

// The switch keeps a caller's `else` from binding to this `if`. The lambda is not inlined, because
// without debug data its code would then pass for leakgate's.
#define LEAKGATE_CHECK_STATEMENT(on_failure, assertion, limit, ...)                  \
  switch (0)                                                                         \
  case 0:                                                                            \
  default:                                                                           \
    if (const ::std::string leakgate_message = ::leakgate::internal::CheckStatement( \
            assertion, static_cast<std::uint64_t>(limit), #__VA_ARGS__,              \
            [&]() LEAKGATE_NOINLINE { __VA_ARGS__; });                               \
        leakgate_message.empty())                                                    \
      LEAKGATE_SUCCESS();                                                            \
    else                                                                             \
      on_failure(leakgate_message.c_str())

// Passes if the statement leaks no block.
#define EXPECT_NO_LEAKS(...) \
  LEAKGATE_CHECK_STATEMENT(LEAKGATE_NONFATAL_FAILURE, LEAKGATE_ASSERT_NO_LEAKS, 0, __VA_ARGS__)
#define ASSERT_NO_LEAKS(...) \
  LEAKGATE_CHECK_STATEMENT(LEAKGATE_FATAL_FAILURE, LEAKGATE_ASSERT_NO_LEAKS, 0, __VA_ARGS__)

// Passes if the statement leaks no block, whichever of its allocations fails. It runs once as it
// is, and then once for each allocation. A std::exception may then leave it.
#define EXPECT_NO_LEAKS_ON_OOM(...)                                                       \
  LEAKGATE_CHECK_STATEMENT(LEAKGATE_NONFATAL_FAILURE, LEAKGATE_ASSERT_NO_LEAKS_ON_OOM, 0, \
                           __VA_ARGS__)
#define ASSERT_NO_LEAKS_ON_OOM(...) \
  LEAKGATE_CHECK_STATEMENT(LEAKGATE_FATAL_FAILURE, LEAKGATE_ASSERT_NO_LEAKS_ON_OOM, 0, __VA_ARGS__)

// Passes if the statement holds no more memory after many runs than after a few. It runs 1,024
// times, or as few as 64 if it is slow. While memory grows it goes on to 4,096 runs, and then about
// as many again to confirm the growth.
#define EXPECT_NO_GROWTH(...) \
  LEAKGATE_CHECK_STATEMENT(LEAKGATE_NONFATAL_FAILURE, LEAKGATE_ASSERT_NO_GROWTH, 0, __VA_ARGS__)
#define ASSERT_NO_GROWTH(...) \
  LEAKGATE_CHECK_STATEMENT(LEAKGATE_FATAL_FAILURE, LEAKGATE_ASSERT_NO_GROWTH, 0, __VA_ARGS__)

// Passes if the calling thread allocates nothing in the statement.
#define EXPECT_NO_ALLOCATIONS(...)                                                       \
  LEAKGATE_CHECK_STATEMENT(LEAKGATE_NONFATAL_FAILURE, LEAKGATE_ASSERT_NO_ALLOCATIONS, 0, \
                           __VA_ARGS__)
#define ASSERT_NO_ALLOCATIONS(...) \
  LEAKGATE_CHECK_STATEMENT(LEAKGATE_FATAL_FAILURE, LEAKGATE_ASSERT_NO_ALLOCATIONS, 0, __VA_ARGS__)

// Passes if the blocks that the calling thread allocates in the statement never total more than
// `bytes` at one time.
#define EXPECT_PEAK_BYTES_LE(bytes, ...)                                                 \
  LEAKGATE_CHECK_STATEMENT(LEAKGATE_NONFATAL_FAILURE, LEAKGATE_ASSERT_PEAK_BYTES, bytes, \
                           __VA_ARGS__)
#define ASSERT_PEAK_BYTES_LE(bytes, ...) \
  LEAKGATE_CHECK_STATEMENT(LEAKGATE_FATAL_FAILURE, LEAKGATE_ASSERT_PEAK_BYTES, bytes, __VA_ARGS__)
