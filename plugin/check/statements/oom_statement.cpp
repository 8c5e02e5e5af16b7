#include "check/statements/oom_statement.hpp"

#include <fmt/format.h>

#include "check/inspect/inconclusive.hpp"
#include "check/inspect/process_arguments.hpp"
#include "check/kinds/holder_kinds.hpp"
#include "check/kinds/retained_blocks.hpp"
#include "formats/console/finding_text.hpp"
#include "formats/io/printable.hpp"
#include "model/stacks/fingerprint.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/stacks/test_names.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::check {
namespace {

// Up to this many allocations are all tried. Of more, only each stack's first few and its last.
constexpr std::uint64_t kMostTriedInFull = 100;
constexpr std::uint64_t kFirstFew = 3;
constexpr std::uint64_t kMostMissedRuns = 100;

// The C++ library has a reserve for exceptions, so their allocation does not fail in earnest.
bool MayFail(const model::Stack& frames) {
  return RequesterOf(frames) == Requester::kProgram &&
         model::EntryName(frames) != "__cxa_allocate_exception";
}

std::string CauseOf(const model::Finding& finding) {
  const model::Frame& place = *model::Outline(finding.frames).frames.front();
  return fmt::format("{} {} {}", model::ShortFingerprint(finding.kind, finding.frames),
                     model::EntryName(finding.frames), place.line != 0 ? place.line : place.offset);
}

}  // namespace

model::Stack OomStatement::UserFramesOf(Allocation allocation) {
  model::Stack frames = inspector().names.Frames(allocation.first);
  model::NameTestBodies(frames, result().name);
  return model::UserFrames(frames);
}

// The same in another process, whatever has run before.
std::string OomStatement::NameOf(Allocation allocation) {
  std::vector<std::string> calls;
  for (const model::Frame& frame : inspector().names.Frames(allocation.first)) {
    if (model::IsTestRunner(frame)) break;
    calls.push_back(model::ModuleAndOffset(frame));
  }
  return fmt::format("{}:{}", model::FingerprintOfCause(model::Kind::kLost, calls),
                     allocation.second);
}

std::string OomStatement::LastWordsFor(Allocation allocation) {
  const model::Stack& frames = inspector().names.Frames(allocation.first);
  std::vector<std::string> command = session().reporter().ReproduceCommand(result());
  command.push_back("--leakgate_oom_only=" + NameOf(allocation));
  return fmt::format(
      "leakgate: the program is ending after EXPECT_NO_LEAKS_ON_OOM made this call of {} fail:\n{}"
      "To make only that call fail: {}\n",
      model::EntryName(frames),
      formats::DescribeFrames(
          UserFramesOf(allocation),
          {static_cast<std::size_t>(inspector().options.depth), WorkingDirectory()}),
      formats::ShellCommand(command));
}

void OomStatement::Plan(runtime::Budget& counts) {
  std::vector<Allocation> last_of_stacks;
  allocations_ = 0;
  for (const runtime::Budget::Account& account : counts.Accounts()) {
    if (!MayFail(inspector().names.Frames(account.stack))) continue;
    last_of_stacks.emplace_back(account.stack, account.allocated.blocks);
    allocations_ += account.allocated.blocks;
  }
  const std::string& only = inspector().options.oom_only;
  plan_.clear();
  for (const auto& [stack, last] : last_of_stacks) {
    const bool tries_all = allocations_ <= kMostTriedInFull || !only.empty();
    const std::string stem = only.empty() ? "" : NameOf({stack, 0});
    if (!only.empty() && only.substr(0, only.find(':')) != stem.substr(0, stem.find(':'))) continue;
    for (std::uint64_t nth = 1; nth <= last;
         nth = tries_all || nth < kFirstFew ? nth + 1 : std::max(nth + 1, last)) {
      const bool is_wanted = only.empty() || only.substr(only.find(':') + 1) == std::to_string(nth);
      if (is_wanted && tried_.count({stack, nth}) == 0) plan_.emplace_back(stack, nth);
    }
  }
}

void OomStatement::BeginRun(std::optional<Allocation> failing) {
  const std::string last_words = failing ? LastWordsFor(*failing) : "";
  run_.emplace(inspector().scopes.OpenWindow());
  run_->failing = failing;
  if (!failing) return;
  tried_.insert(*failing);
  run_->failure.emplace(failing->first, failing->second);
  run_->last_words.emplace(last_words, *run_->failure);
}

void OomStatement::EndRun(const void* frame) {
  const bool has_failed = HasFailedAllocation();
  const std::optional<Allocation> failing = run_->failing;
  const Window window = run_->window;
  // What the first run did only once, such as filling a cache, is not in a later one.
  if (!has_failed) Plan(run_->counts);
  run_.reset();
  if (failing) ++(has_failed ? failed_ : missed_);

  const std::set<std::string> shown = causes_;
  for (model::Finding& finding : FindLostIn(inspector(), window, frame)) {
    // A framework need not survive an exception that unwinds through it without leaks.
    if (has_failed && RequesterOf(finding.frames) == Requester::kFramework) continue;
    if (!finding.frames.empty() && shown.count(*causes_.insert(CauseOf(finding)).first) != 0)
      continue;
    if (has_failed) {
      const model::Stack& frames = inspector().names.Frames(failing->first);
      finding.explanation.clues.push_back(
          {fmt::format("It was lost when {} was made to fail", model::EntryName(frames)),
           UserFramesOf(*failing)});
      finding.explanation.advice =
          "Release it on the path that handles that failure too, or let an object own it from the "
          "start.";
      finding.notes.push_back("To make only that call fail, add --leakgate_oom_only=" +
                              NameOf(*failing));
    }
    result().findings.push_back(std::move(finding));
  }
  if (missed_ > kMostMissedRuns) {
    throw Inconclusive(
        "the statement allocates differently in every run, so its allocations cannot be made to "
        "fail in turn");
  }
}

bool OomStatement::ShouldRun(const void* frame) {
  if (!run_) {
    BeginRun(std::nullopt);
    return true;
  }
  TryToCheck(result(), [&] {
    EndRun(frame);
    if (!ProgramHasSymbols(inspector().names)) {
      throw Inconclusive(
          "the program is stripped, so its allocations cannot be told from the framework's");
    }
  });
  if (plan_.empty() || result().status != model::CheckStatus::kChecked) return false;
  BeginRun(plan_.front());
  plan_.pop_front();
  return true;
}

std::vector<Failure> OomStatement::End(const void* frame) {
  const std::string& only = inspector().options.oom_only;
  if (failed_ == 0 && !only.empty()) {
    PrintLine(fmt::format(
        "leakgate: no allocation was made to fail, because this statement has none named {}. "
        "The names for oom_only change when the program is rebuilt.",
        formats::Printable(only)));
  } else {
    // A statement can allocate less in later runs than in the first ones.
    PrintLine(fmt::format("leakgate: made {} of the statement's {} fail, one in each run.",
                          model::FormatCount(failed_),
                          model::FormatCount(std::max(allocations_, failed_), "allocation")));
  }
  return NoLeaks::End(frame);
}

}  // namespace leakgate::check
