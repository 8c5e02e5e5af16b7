#include "check/session/session.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "check/inspect/jvm_support.hpp"
#include "check/inspect/lsan_settings.hpp"
#include "check/inspect/process_arguments.hpp"
#include "check/session/early_exit.hpp"
#include "check/session/self_test.hpp"
#include "check/session/with_session.hpp"
#include "formats/inputs/suppression_reader.hpp"
#include "formats/io/printable.hpp"
#include "model/harnesses/harness.hpp"
#include "model/values/input_error.hpp"
#include "model/verdicts/baseline.hpp"
#include "runtime/hooks.hpp"
#include "runtime/process.hpp"
#include "runtime/record.hpp"
#include "runtime/scan.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {
namespace {

using model::CheckStatus;
using model::ScopeKind;

void ApplyToRuntime(const Options& options) {
  runtime::settings.examines_every_free.store(options.explain);
  runtime::settings.zero_fill.store(options.zero_fill);
  if (!options.quarantine) runtime::StopQuarantine();
  runtime::settings.depth.store(std::max<std::uint32_t>(options.depth, runtime::kMinDepth));
  if (runtime::kHasFastUnwinder) runtime::settings.unwinder.store(options.chosen_unwinder);
}

void StopTracking() {
  runtime::Tracking on = runtime::Tracking::kOn;
  runtime::HandBackToLeakSanitizer();
  runtime::settings.tracking.compare_exchange_strong(on, runtime::Tracking::kOff);
}

std::uint64_t ToleratedBytes(const model::Verdict& verdict, const model::Limits& limits) {
  std::uint64_t bytes = 0;
  for (const model::JudgedFinding& group : verdict.groups) {
    const bool counts = group.finding.total.bytes > limits.stack_threshold;
    if (group.standing == model::Standing::kTolerated && counts) bytes += group.finding.total.bytes;
  }
  return bytes;
}

}  // namespace

Session& Session::Get() {
  static auto* session = new Session;
  return *session;
}

bool Session::IsInForkedChild() const { return process_ != 0 && process_ != getpid(); }

void Session::Configure(const Options& options) {
  model::Suppressions suppressions;
  for (const std::string& path : options.suppressions) {
    if (options.enabled) suppressions.Add(formats::ReadSuppressions(path));
  }
  if (options.enabled) suppressions.Add(LsanSuppressions());
  reporter_.Configure(options);
  inspector_.options = options;
  inspector_.suppressions = std::move(suppressions);
  ApplyToRuntime(options);
  configured_ = true;
}

void Session::PrepareToCheck() {
  if (!configured_) Configure(ReadOptions({}, environ, ProcessArguments()));
  process_ = getpid();
  if (checking_) return;
  if (!inspector_.options.enabled) {
    StopTracking();
    return;
  }
  ProveThatChecksWork();
  checking_ = true;
}

void Session::BeginRun(const std::string& harness, const std::string& filter, int rounds) {
  if (!configured_) Configure(ReadOptions({}, environ, ProcessArguments()));
  reporter_.BeginRun(harness, filter, rounds);
  round_ = -1;
  try {
    PrepareToCheck();
    if (checking_) check_.BeginRun(rounds);
    if (checking_ && model::HarnessNamed(harness).HasCppTests()) check_.RequireNamedFramework();
    if (checking_ && !inspector_.options.children.empty()) children_.emplace(inspector_);
  } catch (const std::runtime_error& error) {
    reporter_.FinishReport(error.what());
    throw;
  }
  if (!checking_) PrintLine("leakgate: checking is off (enabled=0). No test is checked for leaks.");
  if (checking_) runtime::SupersedeLeakSanitizer();
  if (checking_ && IsLeakDetectionOff()) {
    PrintLine(
        "leakgate: detect_leaks=0 turns off only LeakSanitizer, and each test is still checked. To "
        "check none, set LEAKGATE_ENABLED=0.");
  }
}

void Session::EndRun() {
  if (checking_ && runtime::HasSeveralModuleLists()) {
    PrintLine(
        "leakgate: a library was loaded in a namespace of its own (dlmopen or LD_AUDIT). It has "
        "its own allocator, so what it allocates is not checked.");
  }
  if (checking_ && runtime::rebinding_failure != nullptr) {
    PrintLine(std::string("leakgate: ") + runtime::rebinding_failure +
              ", so a library that is loaded with RTLD_DEEPBIND, or gets malloc by dlsym, is not "
              "checked.");
  }
  if (const char* cause = runtime::early_reuse.load(); checking_ && cause != nullptr) {
    PrintLine(std::string("leakgate: freed addresses were used again unchecked, because ") + cause +
              ". A dangling pointer may have hidden a leak.");
  }
  if (children_) {
    for (const std::string& line : children_->Summarize()) PrintLine(formats::Printable(line));
    children_.reset();
  }
  if (checking_) reporter_.PrintSummary(inspector_.suppressions);
  reporter_.FinishReport();
  // Java objects hold native blocks too, and a JVM whose library has finished cannot be asked.
  if (!checking_ || runtime::settings.beside_jvm.load()) return;
  last_check_.Schedule([](const void* frame) {
    return Get().IsInForkedChild() ||
           WithSession([frame](Session& session) { return session.CheckAtExit(frame); });
  });
}

void Session::BeginRound() {
  ++round_;
  // The scope is named after the program, so that programs with one baseline get separate caps.
  OpenScope(ScopeKind::kEnvironment, program_invocation_short_name);
}

std::vector<Failure> Session::EndRound(leakgate_ending ending, const void* frame) {
  while (checking_ && inspector_.scopes.AnyIsOpen()) {
    for (Failure& failure : CloseScope(ending, frame)) {
      round_failures_.push_back(std::move(failure));
    }
  }
  if (checking_) ReportLostLater(frame);
  return std::exchange(round_failures_, {});
}

bool Session::IsTallied(const Scope& scope) const {
  return scope.result.kind == ScopeKind::kTest && !inspector_.options.output.empty();
}

void Session::ChargeChildrenToInnermost() {
  if (!children_ || !inspector_.scopes.AnyIsOpen()) return;
  Scope& scope = inspector_.scopes.Innermost();
  TryToCheck(scope.result, [&] { children_->ChargeTo(scope); });
}

void Session::OpenScope(ScopeKind kind, const std::string& name,
                        std::optional<Repetition> repetition) {
  if (!checking_) return;
  check_.Suspend(inspector_.scopes.Innermost());
  Scope& scope = inspector_.scopes.Open(kind, name, repetition ? repetition->round : round_,
                                        inspector_.options.limits);
  if (repetition) scope.rounds = repetition->rounds;
  TryToCheck(scope.result, [&] { TheJvmSupport().ScopeOpened(inspector_, scope); });
  ChargeChildrenToInnermost();
  reporter_.ScopeStarted(scope.result);
  ForbidExitDuring(model::ScopeLabel(scope.result));
  const runtime::ScopedRuntime in_runtime;
  if (IsTallied(scope)) runtime::StartTally();
}

std::vector<Failure> Session::CloseScope(leakgate_ending ending, const void* frame) {
  if (!checking_ || !inspector_.scopes.AnyIsOpen()) return {};
  Scope& scope = inspector_.scopes.CloseInnermost();
  if (inspector_.scopes.AnyIsOpen()) {
    ForbidExitDuring(model::ScopeLabel(inspector_.scopes.Innermost().result));
  } else {
    AllowExit();
  }
  model::ScopeResult& result = scope.result;
  result.left_early = ending != LEAKGATE_ENDING_NORMAL;
  if (IsTallied(scope)) {
    const runtime::ScopedRuntime in_runtime;
    const runtime::Tally tally = runtime::FinishTally();
    result.allocations = {{tally.bytes, tally.blocks}, tally.peak_bytes};
  }
  check_.Check(scope, frame);
  if (children_) TryToCheck(result, [&] { children_->AddFindings(scope); });
  ChargeChildrenToInnermost();
  // Do not count a skipped test as checked: under --gtest_fail_fast it has not even run.
  if (ending == LEAKGATE_ENDING_SKIPPED && result.status == CheckStatus::kChecked &&
      result.findings.empty()) {
    result.status = CheckStatus::kSkipped;
    result.reason = "it skipped itself";
  }

  std::vector<Failure> failures;
  const model::Verdict verdict =
      reporter_.ScopeFinished(result, result.kind == ScopeKind::kTest ? failures : round_failures_);
  scope.failed_for_leaks = verdict.leaks;
  scope.tolerated_bytes = ToleratedBytes(verdict, result.limits);
  result.findings = std::vector<model::Finding>();
  return failures;
}

template <typename Find>
void Session::ReportLate(Find find, bool is_at_exit) {
  try {
    for (ScopeFindings& lost : find()) {
      model::ScopeResult result = lost.scope->result;
      if (result.status == CheckStatus::kSkipped) continue;
      result.status = CheckStatus::kChecked;
      result.reason.clear();
      result.allocations.reset();
      result.lost_later = result.kind != ScopeKind::kStartup;
      result.lost_at_exit = is_at_exit;
      result.limits.threshold -= std::min(result.limits.threshold, lost.scope->tolerated_bytes);
      result.findings = std::move(lost.findings);
      if (lost.scope->failed_for_leaks) {
        reporter_.AddToFailedScope(result);
        continue;
      }
      const model::Verdict verdict = reporter_.ScopeFinished(result, round_failures_);
      lost.scope->tolerated_bytes += ToleratedBytes(verdict, result.limits);
    }
  } catch (const std::exception& error) {
    model::ScopeResult result;
    result.kind = ScopeKind::kEnvironment;
    result.round = round_;
    result.status = CheckStatus::kInconclusive;
    result.reason = error.what();
    reporter_.ScopeFinished(result, round_failures_);
  }
}

void Session::ReportLostLater(const void* frame) {
  const auto find = [&] {
    runtime::ScanRequest request;
    request.own_frame = frame;
    request.whole_heap = true;
    std::vector<ScopeFindings> late = TheJvmSupport().FindLost(inspector_, nullptr, request);
    if (children_) children_->AddLateFindings(late);
    return late;
  };
  ReportLate(find, false);
}

bool Session::CheckAtExit(const void* frame) {
  // The program may have begun another run, and called exit during it.
  if (inspector_.scopes.AnyIsOpen()) return true;
  ReportLate([&] { return last_check_.FindLost(inspector_, frame); }, true);
  for (const Failure& failure : round_failures_) {
    const formats::FailureText& text = failure.text;
    const std::string place = text.file.empty() ? "" : fmt::format("{}:{}: ", text.file, text.line);
    PrintLine(fmt::format("{}Failure at exit\n{}", formats::Printable(place), text.message));
  }
  return round_failures_.empty();
}

std::string Session::DescribeAllLost(const void* frame) {
  if (!IsInForkedChild()) PrepareToCheck();
  if (!checking_) return {};
  runtime::ScanRequest request;
  request.own_frame = frame;
  request.whole_heap = true;
  model::ScopeResult result;
  result.kind = ScopeKind::kProgram;
  result.name = program_invocation_short_name;
  result.limits = inspector_.options.limits;
  result.limits.fail_on = {model::Kind::kLost};
  for (ScopeFindings& lost : TheJvmSupport().FindLost(inspector_, nullptr, request)) {
    if (lost.scope->result.status == CheckStatus::kSkipped) continue;
    std::move(lost.findings.begin(), lost.findings.end(), std::back_inserter(result.findings));
  }
  // FindLost has marked the blocks as reported. Undo that, so that their own scopes still fail.
  for (const runtime::Block& suspect : request.suspects) {
    const std::optional<runtime::Block> block = runtime::block_table.FindAgain(suspect);
    if (block && block->state == runtime::BlockState::kSettled)
      SetState(*block, runtime::BlockState::kLive);
  }
  return reporter_.DescribeIfFailing(result);
}

void Session::SetThreshold(std::uint64_t bytes) {
  inspector_.scopes.Innermost().result.limits.threshold = bytes;
}

void Session::SkipCheck(const std::string& reason) {
  if (!checking_ || !inspector_.scopes.AnyIsOpen()) return;
  model::ScopeResult& result = inspector_.scopes.Innermost().result;
  result.status = CheckStatus::kSkipped;
  result.reason = reason;
  PrintLine(formats::Printable("leakgate: check skipped: " + reason));
}

}  // namespace leakgate::check
