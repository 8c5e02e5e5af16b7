// leakgate for GoogleTest. In the test main:
//
//   testing::InitGoogleTest(&argc, argv);
//   leakgate::Install(&argc, argv);
//   return RUN_ALL_TESTS();
#pragma once

#include <gtest/gtest.h>
#include <leakgate/abi.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <leakgate/annotations.hpp>
#include <leakgate/assertions.hpp>
#include <leakgate/current_test.hpp>
#include <leakgate/json_repair.hpp>
#include <leakgate/library.hpp>
#include <leakgate/options.hpp>
#include <string>

#ifndef GTEST_SKIP
#error "leakgate needs GoogleTest 1.10 or later"
#endif

#ifdef GTEST_FLAG_GET
#define LEAKGATE_GTEST_FLAG(name) GTEST_FLAG_GET(name)
#else
#define LEAKGATE_GTEST_FLAG(name) ::testing::GTEST_FLAG(name)
#endif

namespace leakgate {

// Checks every test, suite and environment. Append it after InitGoogleTest, so that it sees the
// end of a test before the printers do. A bad option ends the program with status 2.
class Listener : public testing::EmptyTestEventListener {
 public:
  // Takes leakgate's flags out of `argv`, if that is given.
  LEAKGATE_NOINLINE explicit Listener(const Options& options = {}, int* argc = nullptr,
                                      char** argv = nullptr) {
    internal::Configure(options, argc, argv);
    if (in_charge == nullptr) in_charge = this;
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() override {
    if (in_charge == this) in_charge = nullptr;
  }

  static bool Exists() { return in_charge != nullptr; }

  static bool IsEmpty(const testing::UnitTest& run) {
    return run.test_to_run_count() == 0 || LEAKGATE_GTEST_FLAG(repeat) == 0;
  }

  // Public for gtest_auto.cpp, which appends the listener from an environment's SetUp. By then
  // GoogleTest has already sent OnTestIterationStart.
  void BeginRound() {
    if (in_charge != this || in_round_ || is_empty_run_) return;
    if (!has_begun_) BeginRun();
    has_begun_ = in_round_ = true;
    runner_frame_ = FindRunnerFrame();
    LEAKGATE_CALL(leakgate_fix_frames(runner_frame_));
    LEAKGATE_CALL(leakgate_begin_round());
  }

  // A run without tests is begun and ended here, because GoogleTest may send no further event.
  void OnTestProgramStart(const testing::UnitTest& run) override {
    is_empty_run_ = false;
    if (!IsEmpty(run)) return;
    BeginRound();
    OnTestIterationEnd(run, 0);
    OnTestProgramEnd(run);
    is_empty_run_ = true;
  }

  void OnTestIterationStart(const testing::UnitTest& /*run*/, int /*round*/) override {
    BeginRound();
  }

  void OnTestSuiteStart([[maybe_unused]] const testing::TestSuite& suite) override {
    BeginRound();
    if (in_round_) LEAKGATE_CALL(leakgate_open_scope(LEAKGATE_SCOPE_SUITE, suite.name()));
  }

  void OnTestStart(const testing::TestInfo& test) override {
    if (!in_round_) return;
    const std::string name = std::string(test.test_suite_name()) + "." + test.name();
    LEAKGATE_CALL(leakgate_open_scope(LEAKGATE_SCOPE_TEST, name.c_str()));
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    if (!in_round_) return;
    // The scan normally leaves out GoogleTest's frames. For a skipped test, though, one of those
    // frames holds the only pointer to a block.
    [[maybe_unused]] const void* frame =
        test.result()->Skipped() ? LEAKGATE_THIS_FRAME() : Outermost(LEAKGATE_THIS_FRAME());
    const internal::Failures failure(
        LEAKGATE_CALL(leakgate_close_scope(EndingOf(*test.result()), frame)));
    if (failure == nullptr) return;
    if (failure->blocks != 0) {
      testing::Test::RecordProperty("leakgate_bytes", std::to_string(failure->bytes));
      testing::Test::RecordProperty("leakgate_blocks", std::to_string(failure->blocks));
    }
    AddFailures(failure.get(), test.file(), test.line());
  }

  void OnTestSuiteEnd([[maybe_unused]] const testing::TestSuite& suite) override {
    if (!in_round_) return;
    // Always empty. A suite's failures are reported at the end of the round, because GoogleTest
    // before 1.16 would leave a failure added here out of its XML.
    const internal::Failures none(LEAKGATE_CALL(leakgate_close_scope(
        EndingOf(suite.ad_hoc_test_result()), Outermost(LEAKGATE_THIS_FRAME()))));
  }

  void OnTestIterationEnd(const testing::UnitTest& run, int /*round*/) override {
    if (!in_round_) return;
    in_round_ = false;
    LEAKGATE_CALL(leakgate_fix_frames(nullptr));
    // The round's last scan covers the whole heap. If this variable is set, GoogleTest copies its
    // value to a block that only GoogleTest's own frames point to, so those must be scanned.
    [[maybe_unused]] const bool runner_holds_path =
        testing::internal::posix::GetEnv("TEST_PREMATURE_EXIT_FILE") != nullptr;
    const internal::Failures failures(LEAKGATE_CALL(leakgate_end_round(
        EndingOfEnvironments(run),
        runner_holds_path ? LEAKGATE_THIS_FRAME() : Outermost(LEAKGATE_THIS_FRAME()))));
    failed_outside_tests_ |= failures != nullptr;
    AddFailures(failures.get(), nullptr, -1);
  }

  void OnTestProgramEnd(const testing::UnitTest& run) override {
    if (has_begun_) LEAKGATE_CALL(leakgate_end_run());
    has_begun_ = false;
    if (failed_outside_tests_) {
      internal::RepairJsonOutput(LEAKGATE_GTEST_FLAG(output), run.original_working_dir());
    }
  }

 private:
  static void BeginRun() {
#ifdef LEAKGATE_NO_HOOKS
    std::fputs(LEAKGATE_CHECKING_IS_OFF, stdout);
#else
    const int seed = testing::UnitTest::GetInstance()->random_seed();
    leakgate_describe_order(LEAKGATE_GTEST_FLAG(shuffle) ? seed : 0,
                            LEAKGATE_GTEST_FLAG(also_run_disabled_tests) ? 1 : 0);
    internal::ExitIfError(leakgate_begin_run(
        "gtest", std::string(LEAKGATE_GTEST_FLAG(filter)).c_str(), LEAKGATE_GTEST_FLAG(repeat)));
#endif
  }

  // Finds the frame of UnitTest::Run, so that scans can leave out GoogleTest's frames. They own no
  // block of a test's, and stale pointers in their unused slots would hide leaks.
  static const void* FindRunnerFrame() {
    const auto run = &testing::UnitTest::Run;
    const void* code = nullptr;  // The first word of a pointer to a member function.
    std::memcpy(static_cast<void*>(&code), &run, sizeof(code));
    return LEAKGATE_CALL(leakgate_frame_of(code));
  }

  const void* Outermost(const void* own_frame) const {
    return runner_frame_ != nullptr ? runner_frame_ : own_frame;
  }

  static leakgate_ending EndingOf(const testing::TestResult& result) {
    if (result.Failed()) return LEAKGATE_ENDING_FAILED;
    return result.Skipped() ? LEAKGATE_ENDING_SKIPPED : LEAKGATE_ENDING_NORMAL;
  }

  // Failed() would also count the non-fatal failures that this listener added in an earlier round.
  static leakgate_ending EndingOfEnvironments(const testing::UnitTest& run) {
    return run.ad_hoc_test_result().HasFatalFailure() ? LEAKGATE_ENDING_FAILED
                                                      : LEAKGATE_ENDING_NORMAL;
  }

  static void AddFailures(const leakgate_failure* failure, const char* file, int line) {
    for (; failure != nullptr; failure = failure->next) {
      const bool has_line = failure->file != nullptr;
#if GTEST_HAS_EXCEPTIONS
      // --gtest_throw_on_failure throws after it has recorded the failure.
      try {
#endif
        GTEST_MESSAGE_AT_(has_line ? failure->file : file, has_line ? failure->line : line,
                          failure->message, testing::TestPartResult::kNonFatalFailure);
#if GTEST_HAS_EXCEPTIONS
      } catch (const testing::internal::GoogleTestFailureException&) {
        continue;
      }
#endif
    }
  }

  // Only the first Listener acts, so a leak is reported once even if several are appended.
  static inline Listener* in_charge = nullptr;
  const void* runner_frame_ = nullptr;
  bool has_begun_ = false;
  bool in_round_ = false;
  bool is_empty_run_ = false;
  bool failed_outside_tests_ = false;
};

// Reads leakgate's flags and variables, and appends a Listener. Call it after InitGoogleTest.
inline void Install(int* argc, char** argv, const Options& options) {
  testing::UnitTest::GetInstance()->listeners().Append(new Listener(options, argc, argv));
}

LEAKGATE_NOINLINE inline void Install(int* argc = nullptr, char** argv = nullptr) {
  Install(argc, argv, Options{});
}

}  // namespace leakgate
