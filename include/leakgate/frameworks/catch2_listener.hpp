// Passes Catch2's events to leakgate. Not for direct use: include leakgate/catch2.hpp.
#pragma once

#include <leakgate/abi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <leakgate/flags.hpp>
#include <leakgate/frameworks/checked_run.hpp>
#include <string>

#ifndef LEAKGATE_NO_HOOKS
#include <unwind.h>
#endif

namespace leakgate::internal {

#if CATCH_VERSION_MAJOR >= 3
using Catch2ListenerBase = Catch::EventListenerBase;
#else
using Catch2ListenerBase = Catch::TestEventListenerBase;
#endif

#ifdef LEAKGATE_NO_HOOKS
inline const void* FrameBelow(const void* /*local*/) { return nullptr; }
#else
// The `frame` with which a scan starts at the function that has the variable `local`. The frames
// below that one lie where the test's were, and their unused slots still hold its pointers.
LEAKGATE_NOINLINE inline const void* FrameBelow(const void* local) {
  struct Search {
    std::uintptr_t local;
    std::uintptr_t frame;
  } search{reinterpret_cast<std::uintptr_t>(local),
           reinterpret_cast<std::uintptr_t>(LEAKGATE_THIS_FRAME())};
  const auto visit = [](_Unwind_Context* context, void* argument) {
    auto& so_far = *static_cast<Search*>(argument);
    const std::uintptr_t stack_pointer = _Unwind_GetCFA(context);
    if (stack_pointer > so_far.local) return _URC_END_OF_STACK;
    so_far.frame = stack_pointer - 1;
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &search);
  return reinterpret_cast<const void*>(search.frame);  // NOLINT(performance-no-int-to-ptr)
}
#endif

class Catch2Listener : public Catch2ListenerBase {
 public:
  using Catch2ListenerBase::Catch2ListenerBase;

  static std::string getDescription() { return "Fails a test that leaks memory"; }

  void testRunStarting(const Catch::TestRunInfo& /*run*/) override {
    run_.Begin("catch2", Filter(), m_config->rngSeed());
  }

  void testCaseStarting(const Catch::TestCaseInfo& test) override {
    test_ = &test;
    passes_.BeginTestCase();
  }

  // Each pass is a section too, around the user's sections.
  void sectionStarting(const Catch::SectionInfo& section) override {
    if (depth_++ != 0) {
      passes_.EnterSection(section.name.c_str());
      return;
    }
    passes_.BeginPass();
    run_.Open(LEAKGATE_SCOPE_TEST, test_->name.c_str());
  }

  void sectionEnded(const Catch::SectionStats& stats) override {
    if (--depth_ != 0) return;
    const Failures failure = run_.Close(EndingOf(stats.assertions), FrameBelow(&stats));
    if (failure != nullptr) Fail(*failure);
    // Catch2 has already counted this pass's assertions. Its JUnit reporter leaves out a test case
    // whose last pass has none.
    if (passes_.HasFailed() && stats.assertions.total() == 0) {
      auto& assertions = const_cast<Catch::Counts&>(stats.assertions);
      ++(test_->okToFail() ? assertions.failedButOk : assertions.failed);
    }
  }

  // On a fatal signal, Catch2 ends the test and the run from its handler.
#if CATCH_VERSION_MAJOR >= 3
  void fatalErrorEncountered(Catch::StringRef /*signal*/) override { run_.Abandon(); }
#else
  bool assertionEnded(const Catch::AssertionStats& stats) override {
    if (stats.assertionResult.getResultType() == Catch::ResultWas::FatalErrorCondition) {
      run_.Abandon();
    }
    return false;
  }
#endif

  // Catch2 takes no failure here, and has already chosen its exit status.
  void testRunEnded(const Catch::TestRunStats& stats) override {
    const Failures failures = run_.End(LEAKGATE_ENDING_NORMAL, FrameBelow(&stats));
    if (PrintFailures(failures.get()) == 0) return;
    auto& totals = const_cast<Catch::Totals&>(stats.totals);
    ++totals.testCases.failed;
    ++totals.assertions.failed;
#ifndef LEAKGATE_NO_HOOKS
    on_exit(FailAtExit, nullptr);
#endif
  }

 private:
  // On a nested exit, glibc runs the remaining handlers and then ends with the new status.
  static void FailAtExit(int status, void* /*argument*/) {
    if (status == 0) std::exit(1);
  }

  static leakgate_ending EndingOf(const Catch::Counts& assertions) {
    if (assertions.failed + assertions.failedButOk != 0) return LEAKGATE_ENDING_FAILED;
    return assertions.total() == assertions.passed ? LEAKGATE_ENDING_NORMAL
                                                   : LEAKGATE_ENDING_SKIPPED;
  }

  [[nodiscard]] std::string Filter() const {
    std::string filter;
    for (const std::string& tests : m_config->getTestsOrTags()) {
      filter.append(filter.empty() ? "" : " ").append(tests);
    }
    return filter;
  }

  // Not RecordInCatch2: under --abort that throws, and nothing would catch it here.
  void Fail(const leakgate_failure& failure) {
    const Result result =
        ResultOf(failure, test_->lineInfo.file, static_cast<int>(test_->lineInfo.line));
    if (!passes_.IsNew(result)) return;
    const ScopedIgnore ignore;
    const Catch::AssertionInfo info{"leakgate",
                                    {result.file, static_cast<std::size_t>(result.line)},
                                    Catch::StringRef(),
                                    Catch::ResultDisposition::ContinueOnFailure};
    const std::string& sections = passes_.sections();
    Catch::AssertionReaction unused;
    Catch::getResultCapture().handleMessage(
        info, Catch::ResultWas::ExplicitFailure,
        (sections.empty() ? "" : "Section: " + sections + "\n") + result.message, unused);
  }

  CheckedRun run_;
  Passes passes_;
  const Catch::TestCaseInfo* test_ = nullptr;
  int depth_ = 0;
};

#if CATCH_VERSION_MAJOR >= 3
inline const Catch::ListenerRegistrar<Catch2Listener> catch2_registration("leakgate");
#else
inline const Catch::ListenerRegistrar<Catch2Listener> catch2_registration;
#endif

// Catch2 refuses a flag that it does not know, but passes over an empty argument. glibc gives
// main's arguments to constructors too, and libleakgate.so has copied them by now.
#ifdef __GLIBC__
[[gnu::constructor]] static void HideFlagsFromCatch2(int argc, char** argv) {
  LEAKGATE_CALL(leakgate_answer_help());
  static char nothing = '\0';
  std::replace_if(argv, argv + argc, IsOurFlag, &nothing);
}
#endif

}  // namespace leakgate::internal
