// What the adapters for Catch2, doctest and Boost.Test share. Not for direct use, except Configure.
#pragma once

#include <leakgate/abi.h>

#include <cstdio>
#include <leakgate/annotations.hpp>
#include <leakgate/frameworks/results.hpp>
#include <leakgate/library.hpp>
#include <leakgate/options.hpp>
#include <set>
#include <string>
#include <tuple>

namespace leakgate {

// Sets options in code. Call it before the tests run. A bad one ends the program with status 2.
inline void Configure(const Options& options) { internal::Configure(options, nullptr, nullptr); }

namespace internal {

// One run of the tests, which is one round. Before Begin, and after Abandon, it does nothing.
// A `frame` is explained in leakgate/abi.h. These frameworks keep their records on the stack, so
// the frames that outlive a test must be scanned.
class CheckedRun {
 public:
  // `filter` is empty if every test is selected.
  void Begin([[maybe_unused]] const char* harness, [[maybe_unused]] const std::string& filter,
             [[maybe_unused]] unsigned shuffle_seed) {
    // A run that a test starts is part of that test.
    if (any_is_running) return;
    any_is_running = is_running_ = true;
#ifdef LEAKGATE_NO_HOOKS
    std::fputs(LEAKGATE_CHECKING_IS_OFF, stderr);
#else
    leakgate_describe_order(static_cast<int>(shuffle_seed), 0);
    ExitIfError(leakgate_begin_run(harness, filter.c_str(), 1));
    leakgate_begin_round();
#endif
  }

  void Open([[maybe_unused]] leakgate_scope kind, [[maybe_unused]] const char* name) const {
    if (is_running_) LEAKGATE_CALL(leakgate_open_scope(kind, name));
  }

  [[nodiscard]] Failures Close([[maybe_unused]] leakgate_ending ending,
                               [[maybe_unused]] const void* frame) const {
    return Failures(is_running_ ? LEAKGATE_CALL(leakgate_close_scope(ending, frame)) : nullptr);
  }

  // Returns the failures that belong to no test.
  [[nodiscard]] Failures End([[maybe_unused]] leakgate_ending ending,
                             [[maybe_unused]] const void* frame) {
    if (!is_running_) return nullptr;
    any_is_running = is_running_ = false;
    Failures failures(LEAKGATE_CALL(leakgate_end_round(ending, frame)));
    LEAKGATE_CALL(leakgate_end_run());
    return failures;
  }

  // For a crash. The report stays unfinished, so the gate does not trust it.
  void Abandon() { is_running_ = false; }

 private:
  static inline bool any_is_running = false;
  bool is_running_ = false;
};

// Catch2 and doctest run a test case in passes: one for each innermost section and each generated
// value. Neither says which pass is the last in time to fail it, so every pass is checked.
class Passes {
 public:
  void BeginTestCase() { reported_.clear(); }
  void BeginPass() { sections_.clear(); }
  void EnterSection(const char* name) {
    const ScopedIgnore ignore;
    sections_.append(sections_.empty() ? "" : " / ").append(name);
  }

  // False if these sections have already failed at this line, for another generated value.
  bool IsNew(const Result& failure) {
    const ScopedIgnore ignore;
    return reported_.emplace(sections_, failure.file, failure.line).second;
  }

  [[nodiscard]] bool HasFailed() const { return !reported_.empty(); }
  [[nodiscard]] const std::string& sections() const { return sections_; }

 private:
  std::string sections_;
  std::set<std::tuple<std::string, std::string, int>> reported_;
};

// For a framework that takes no failure outside a test. Returns how many there are.
inline int PrintFailures(const leakgate_failure* failure) {
  int count = 0;
  for (; failure != nullptr; failure = failure->next, ++count) {
    if (failure->file != nullptr) std::fprintf(stderr, "%s:%d: ", failure->file, failure->line);
    std::fprintf(stderr, "Failure outside any test\n%s\n\n", failure->message);
  }
  return count;
}

}  // namespace internal
}  // namespace leakgate
