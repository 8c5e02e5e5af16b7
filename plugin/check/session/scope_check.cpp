#include "check/session/scope_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "check/inspect/jvm_support.hpp"
#include "check/inspect/process_arguments.hpp"
#include "check/inspect/rescan.hpp"
#include "check/kinds/left_mappings.hpp"
#include "check/kinds/left_threads.hpp"
#include "check/kinds/retained_blocks.hpp"
#include "check/session/reporter.hpp"
#include "formats/console/finding_text.hpp"
#include "formats/io/printable.hpp"
#include "model/values/input_error.hpp"
#include "model/verdicts/baseline.hpp"

namespace leakgate::check {
namespace {

using model::Kind;

// Settles the blocks of a scope that was not checked, or the scan at the end of the round would
// report them after all.
void ExcuseSurvivors(Inspector& inspector, Scope& scope) {
  runtime::MappedVector<runtime::Block> survivors;
  inspector.scopes.CollectSurvivors({&scope}, survivors);
  for (const runtime::Block& block : survivors) SetState(block, runtime::BlockState::kSettled);
}

void ShowHeld(Inspector& inspector, Scope& scope, const void* frame) {
  const formats::StackStyle style{static_cast<std::size_t>(inspector.options.depth),
                                  WorkingDirectory()};
  for (const model::Finding& held : FindHeld(inspector, {&scope}, frame)) {
    PrintLine(fmt::format("Note: {} left {}\n{}",
                          formats::Printable(model::ScopeLabel(scope.result)),
                          formats::DescribeAmount(held), formats::DescribeDetails(held, style)));
  }
}

}  // namespace

std::vector<model::Finding> FindLostIn(Inspector& inspector, const Window& window,
                                       const void* frame) {
  RequireWholeRecords();
  runtime::ScanRequest request;
  request.own_frame = frame;
  inspector.scopes.CollectSurvivors(window, request.suspects);
  std::vector<ScopeFindings> lost = TheJvmSupport().FindLost(inspector, &window, request);
  return lost.empty() ? std::vector<model::Finding>{} : std::move(lost.front().findings);
}

void ScopeCheck::BeginRun(int rounds) {
  runtime::settings.descriptors.store(Wants(Kind::kFd));
  TheJvmSupport().BeginRun(inspector_, rounds);
  growth_.reset();
  if (rounds < 0 || rounds >= RepeatedGrowth::kFewestRounds) {
    if (Wants(Kind::kGrowing)) growth_.emplace(rounds);
  } else if (inspector_.options.named_kinds.Has(Kind::kGrowing)) {
    throw model::InputError(
        "option fail_on names growing, which takes three rounds or more to judge. Run with "
        "--gtest_repeat=3, or use EXPECT_NO_GROWTH.");
  }
}

void ScopeCheck::RequireNamedFramework() {
  if (!Wants(Kind::kRetained) || ProgramHasSymbols(inspector_.names)) return;
  const std::string cause =
      "the program is stripped, so GoogleTest's own blocks cannot be told from the program's";
  if (inspector_.options.named_kinds.Has(Kind::kRetained)) {
    throw model::InputError("option fail_on names retained, but " + cause +
                            ". Keep its symbols, or install its debug file.");
  }
  passed_over_.Add(Kind::kRetained);
  PrintLine("leakgate: the kind retained is not checked: " + cause + ".");
}

void ScopeCheck::Suspend(Scope& outer) {
  if (Wants(Kind::kFd)) TryToCheck(outer.result, [&] { descriptors_.GiveNewTo(outer); });
}

void ScopeCheck::FindAllKinds(Scope& scope, const void* frame) {
  const auto add = [&scope](std::vector<model::Finding> more) {
    std::vector<model::Finding>& all = scope.result.findings;
    all.insert(all.end(), std::move_iterator(more.begin()), std::move_iterator(more.end()));
  };
  // A thread that is finishing still holds its blocks and its handles.
  if (Wants(Kind::kThread) || Wants(Kind::kFd) || Wants(Kind::kMmap) || Wants(Kind::kRetained) ||
      growth_) {
    LetThreadsFinish(inspector_, scope);
  }
  if (Wants(Kind::kThread)) add(FindLeftThreads(inspector_, scope));
  if (Wants(Kind::kFd)) add(descriptors_.LeftBy(inspector_, scope));
  if (Wants(Kind::kMmap)) add(FindLeftMappings(inspector_, scope));
  add(FindLostIn(inspector_, {&scope}, frame));
  if (inspector_.options.show_held) ShowHeld(inspector_, scope, frame);
  if (Wants(Kind::kRetained)) add(FindRetained(inspector_, {&scope}, frame));
  std::vector<model::Finding> java = TheJvmSupport().FindOwnKinds(inspector_, scope);
  for (model::Finding& finding : java) inspector_.explainer.ExplainStack(finding);
  add(std::move(java));
  if (!growth_) return;
  add(growth_->ScopeClosed(inspector_, scope, frame));
  if (scope.result.kind == model::ScopeKind::kEnvironment) {
    add(growth_->RoundEnded(inspector_, scope.result.round, frame));
  }
}

void ScopeCheck::Check(Scope& scope, const void* frame) {
  model::ScopeResult& result = scope.result;
  TryToCheck(result, [&] { TheJvmSupport().ScopeEnded(scope); });
  if (result.status == model::CheckStatus::kChecked) {
    TryToCheck(result, [&] { FindAllKinds(scope, frame); });
  }
  if (result.status != model::CheckStatus::kChecked) {
    // The descriptors and blocks of an unchecked scope must not be reported by a later check.
    Suspend(scope);
    ExcuseSurvivors(inspector_, scope);
  }
  scope.regions = std::vector<runtime::Address>();
}

}  // namespace leakgate::check
