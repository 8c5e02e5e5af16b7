#include "check/program/program_check.hpp"

#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "check/children/child_settings.hpp"
#include "check/program/run_log.hpp"
#include "check/program/selection.hpp"
#include "check/session/self_test.hpp"
#include "formats/io/this_process.hpp"
#include "model/harnesses/harness.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"
#include "runtime/hooks.hpp"
#include "runtime/process.hpp"

namespace leakgate::check {
namespace {

void AddLost(Inspector& inspector, Scope& scope, const void* frame) {
  if (scope.result.status != model::CheckStatus::kChecked) return;
  TryToCheck(scope.result, [&] {
    std::vector<model::Finding> lost = FindLostIn(inspector, {&scope}, frame);
    std::move(lost.begin(), lost.end(), std::back_inserter(scope.result.findings));
  });
}

}  // namespace

ProgramCheck::ProgramCheck(Session& session)
    : inspector_(session.inspector()), process_(formats::DescribeThisProcess()) {
  session.Configure(OptionsOfSelectedProgram());
  process_.harness = model::WholeProgram().Name();
  process_.enabled = inspector_.options.enabled;
  if (!process_.enabled) {
    OpenReport();
    return;
  }
  try {
    // Even if leakgate's hooks come first, a sanitizer keeps pointers to lost blocks, and those
    // would hide leaks.
    if (const char* tool = Sanitizer(); tool != nullptr && !runtime::sanitizer.is_joined) {
      throw model::InputError(std::string("cannot check a program that runs with ") + tool + ".");
    }
    ProveThatChecksWork();
  } catch (const model::InputError& error) {
    OpenReport();
    if (report_) report_->Finish(error.what());
    throw;
  }
  try {
    check_.BeginRun(1);
  } catch (const model::InputError&) {
    // Only store the error for the report. The program may still install a GoogleTest listener,
    // which replaces this check and does have rounds.
    error_ =
        "the kinds growing and java need the rounds of a test run. To see what grows in this "
        "program, use --snapshot-seconds and `leakgate diff`.";
  }
  runtime::SupersedeLeakSanitizer();
  OpenScope();
  OpenReport();
}

ProgramCheck::ProgramCheck(Session& session, ChildOfListener /*tag*/)
    : inspector_(session.inspector()),
      scope_(&inspector_.scopes.Innermost()),
      is_child_of_listener_(true),
      process_(formats::DescribeThisProcess()) {
  process_.harness = model::WholeProgram().Name();
  if (IsUnderChildrenOption()) AdaptToChild(inspector_.options, RunLogPath());
}

void ProgramCheck::OpenScope() {
  check_.Suspend(inspector_.scopes.Innermost());
  const bool is_test = !inspector_.ctest_name.empty();
  scope_ = &inspector_.scopes.Open(
      is_test ? model::ScopeKind::kTest : model::ScopeKind::kProgram,
      is_test ? inspector_.ctest_name : std::string(model::BaseName(process_.program)), 0,
      inspector_.options.limits);
}

void ProgramCheck::OpenReport() {
  report_.reset();
  // The process may have outlived `leakgate run`, which removes its temporary output folder.
  if (access(inspector_.options.output.c_str(), F_OK) != 0) return;
  report_.emplace(inspector_.options.output, process_);
  if (scope_ != nullptr) report_->ScopeStarted(scope_->result.kind, scope_->result.name);
}

void ProgramCheck::RemoveReport() {
  if (report_) unlink(report_->path().c_str());
  report_.reset();
}

void ProgramCheck::RestartInChild() {
  is_forked_ = true;
  process_.pid = getpid();
  if (scope_ != nullptr) OpenScope();
  if (scope_ != nullptr && runtime::settings.beside_jvm.load()) {
    scope_->result.status = model::CheckStatus::kSkipped;
    scope_->result.reason = "it is a fork of a JVM, whose threads a check would wait for";
  }
  // A test's child opens its report only when it ends. A death test's child is meant to crash, and
  // an unfinished report would fail the gate.
  if (!is_child_of_listener_) OpenReport();
}

void ProgramCheck::Store(const void* frame) {
  if (scope_ != nullptr) {
    report_->ScopeFinished(scope_->result);
    if (!is_forked_) AddLost(inspector_, startup_, frame);
    if (!is_forked_ && !startup_.result.findings.empty()) {
      startup_.result.name = scope_->result.name;
      report_->ScopeFinished(startup_.result);
    }
  }
  report_->Finish(error_);
}

void ProgramCheck::Finish(const void* frame) {
  if (is_child_of_listener_) OpenReport();
  if (!report_) return;
  if (scope_ != nullptr && scope_->result.status == model::CheckStatus::kChecked) {
    PrintTo(stderr);  // For show_held. stdout is the program's.
    check_.Check(*scope_, frame);
  }
  Store(frame);
}

void ProgramCheck::FinishForNow(const void* frame) {
  if (is_child_of_listener_) OpenReport();
  if (!report_) return;
  if (scope_ != nullptr) AddLost(inspector_, *scope_, frame);
  const bool has_news =
      scope_ != nullptr && (!scope_->result.findings.empty() ||
                            scope_->result.status == model::CheckStatus::kInconclusive);
  // A fork that goes on to exec with nothing to report leaves the report to the new program.
  if (is_forked_ && !has_news) {
    RemoveReport();
  } else {
    Store(frame);
  }
}

void ProgramCheck::CarryOn() {
  RemoveReport();
  if (!is_child_of_listener_) OpenReport();
}

void ProgramCheck::Abandon() {
  RemoveReport();
  while (inspector_.scopes.AnyIsOpen()) {
    model::ScopeResult& result = inspector_.scopes.CloseInnermost().result;
    result = {};
    result.kind = model::ScopeKind::kStartup;
  }
}

}  // namespace leakgate::check
