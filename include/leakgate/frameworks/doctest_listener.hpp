// Passes doctest's events to leakgate. Not for direct use: include leakgate/doctest.hpp.
#pragma once

#include <leakgate/abi.h>

#include <atomic>
#include <leakgate/frameworks/checked_run.hpp>
#include <leakgate/frameworks/doctest_results.hpp>
#include <string>
#include <utility>

namespace leakgate::internal {

class DoctestListener : public doctest::IReporter {
 public:
  explicit DoctestListener(const doctest::ContextOptions& options) : options_(options) {}

  void report_query(const doctest::QueryData& /*query*/) override {
    LEAKGATE_CALL(leakgate_answer_help());
  }

  // doctest does not show its filters to a listener.
  void test_run_start() override {
    run_.Begin("doctest", "", options_.order_by == "rand" ? options_.rand_seed : 0);
  }

  // doctest counts a test's failures before it sends test_case_end. So the check has to be part of
  // the test, and RunPass takes the place of its body.
  void test_case_start(const doctest::TestCaseData& test) override {
    test_ = const_cast<doctest::detail::TestCase*>(
        static_cast<const doctest::detail::TestCase*>(&test));
    body_ = std::exchange(test_->m_test, &RunPass);
    outer_ = std::exchange(current, this);
    passes_.BeginTestCase();
  }

  LEAKGATE_NOINLINE void test_case_reenter(const doctest::TestCaseData& /*test*/) override {
    if (in_pass_) EndPass(LEAKGATE_ENDING_FAILED, LEAKGATE_THIS_FRAME());
    LEAKGATE_KEEP_FRAME();
  }

  LEAKGATE_NOINLINE void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override {
    if (in_pass_) EndPass(LEAKGATE_ENDING_FAILED, LEAKGATE_THIS_FRAME());
    test_->m_test = body_;
    current = outer_;
  }

  void test_case_exception(const doctest::TestCaseException& exception) override {
    if (exception.is_crash) run_.Abandon();
  }

  void subcase_start(const doctest::SubcaseSignature& subcase) override {
    passes_.EnterSection(subcase.m_name.c_str());
  }
  void subcase_end() override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}

  void log_assert(const doctest::AssertData& assertion) override {
    if (assertion.m_failed && !IsWarning(assertion.m_at)) has_failed_ = true;
  }
  void log_message(const doctest::MessageData& message) override {
    if (!IsWarning(message.m_severity)) has_failed_ = true;
  }

  // doctest takes no failure here, but its summary and its exit status come from these counts.
  LEAKGATE_NOINLINE void test_run_end(const doctest::TestRunStats& stats) override {
    const Failures failures = run_.End(LEAKGATE_ENDING_NORMAL, LEAKGATE_THIS_FRAME());
    if (PrintFailures(failures.get()) == 0) return;
    auto& totals = const_cast<doctest::TestRunStats&>(stats);
    ++totals.numTestCases;
    ++totals.numTestCasesPassingFilters;
    ++totals.numTestCasesFailed;
  }

 private:
  static bool IsWarning(doctest::assertType::Enum type) {
    return (type & doctest::assertType::is_warn) != 0;
  }

  // If the body throws, the next event ends the pass.
  LEAKGATE_NOINLINE static void RunPass() {
    DoctestListener& self = *current;
    self.passes_.BeginPass();
    self.has_failed_ = false;
    self.in_pass_ = true;
    self.run_.Open(LEAKGATE_SCOPE_TEST, self.test_->m_name);
    self.body_();
    self.EndPass(self.has_failed_ ? LEAKGATE_ENDING_FAILED : LEAKGATE_ENDING_NORMAL,
                 LEAKGATE_THIS_FRAME());
    LEAKGATE_KEEP_FRAME();
  }

  void EndPass(leakgate_ending ending, const void* frame) {
    in_pass_ = false;
    const Failures failure = run_.Close(ending, frame);
    if (failure == nullptr) return;
    const Result result =
        ResultOf(*failure, test_->m_file.c_str(), static_cast<int>(test_->m_line));
    const ScopedIgnore ignore;
    if (passes_.IsNew(result)) RecordInDoctest(result);
  }

  static inline DoctestListener* current = nullptr;
  DoctestListener* outer_ = nullptr;  // A test may run a doctest::Context of its own.
  const doctest::ContextOptions& options_;
  CheckedRun run_;
  Passes passes_;
  doctest::detail::TestCase* test_ = nullptr;
  void (*body_)() = nullptr;
  bool in_pass_ = false;
  std::atomic<bool> has_failed_ = false;  // Any thread may assert.
};

inline const int doctest_registration =
    doctest::registerReporter<DoctestListener>("leakgate", 0, /*isReporter=*/false);

}  // namespace leakgate::internal
