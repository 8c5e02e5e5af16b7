#pragma once

#include <leakgate/abi.h>
#include <sys/types.h>

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "check/children/child_processes.hpp"
#include "check/inspect/inspector.hpp"
#include "check/session/last_check.hpp"
#include "check/session/reporter.hpp"
#include "check/session/scope_check.hpp"

namespace leakgate::check {

// For a test that its harness repeats by itself, within one round of the run.
struct Repetition {
  int round;
  int rounds;
};

// The process's one test run: holds its options, and checks its scopes as they open and close.
// `frame` parameters are explained in leakgate/abi.h.
class Session {
 public:
  // Created on first use and never destroyed. Use it only inside an InternalWork and with mutex()
  // locked, as WithSession does.
  static Session& Get();
  std::recursive_mutex& mutex() { return mutex_; }

  // A forked child inherits the parent's session, and must not report through it.
  [[nodiscard]] bool IsInForkedChild() const;

  // These throw model::InputError.
  void Configure(const Options& options);
  void BeginRun(const std::string& harness, const std::string& filter, int rounds);
  void PrepareToCheck();  // For an assertion, which works without a listener too.

  void EndRun();
  void BeginRound();
  std::vector<Failure> EndRound(leakgate_ending ending, const void* frame);
  void OpenScope(model::ScopeKind kind, const std::string& name,
                 std::optional<Repetition> repetition = {});
  std::vector<Failure> CloseScope(leakgate_ending ending, const void* frame);

  // Scans the whole heap for blocks that were lost after their scope closed. EndRound does this
  // too; these two are for a harness such as JUnit, which can fail a suite at once.
  void ReportLostLater(const void* frame);
  std::vector<Failure> TakeRoundFailures() { return std::exchange(round_failures_, {}); }

  // The message for all blocks that are lost now and not yet reported, or empty. No scope fails.
  std::string DescribeAllLost(const void* frame);

  void SetThreshold(std::uint64_t bytes);
  void SkipCheck(const std::string& reason);

  [[nodiscard]] bool is_checking() const { return checking_; }
  Inspector& inspector() { return inspector_; }
  Reporter& reporter() { return reporter_; }

 private:
  Session() = default;
  template <typename Find>
  void ReportLate(Find find, bool is_at_exit);
  bool CheckAtExit(const void* frame);  // False if the run has to fail.
  void ChargeChildrenToInnermost();
  [[nodiscard]] bool IsTallied(const Scope& scope) const;

  std::recursive_mutex mutex_;
  Inspector inspector_;
  ScopeCheck check_{inspector_};
  Reporter reporter_;
  LastCheck last_check_;
  std::optional<ChildProcesses> children_;
  bool configured_ = false;
  bool checking_ = false;
  pid_t process_ = 0;
  int round_ = -1;
  std::vector<Failure> round_failures_;
};

}  // namespace leakgate::check
