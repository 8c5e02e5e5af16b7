#include "formats/console/failure_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "formats/console/baseline_text.hpp"
#include "formats/console/finding_text.hpp"
#include "formats/io/printable.hpp"
#include "model/stacks/cause.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

using model::FormatCount;
using model::JudgedFinding;
using model::Kind;
using model::ScopeKind;
using model::ScopeResult;
using model::Standing;
using Groups = std::vector<const JudgedFinding*>;

constexpr std::size_t kGroupsInFull = 10;
constexpr std::size_t kGroupsInBrief = 40;

template <typename Predicate>
Groups Select(const model::Verdict& verdict, Predicate wanted) {
  Groups groups;
  for (const JudgedFinding& group : verdict.groups) {
    if (wanted(group.standing)) groups.push_back(&group);
  }
  return groups;
}

// "7,232 bytes in 9 blocks and 1 descriptor"
std::string Total(const Groups& groups) {
  std::vector<std::string> parts;
  for (const Kind kind : model::kFindingKinds) {
    model::Amount amount;
    for (const JudgedFinding* group : groups) {
      const Kind own = group->finding.kind;
      if ((model::IsHeapKind(own) ? Kind::kLost : own) == kind) amount += group->finding.total;
    }
    if (amount.blocks > 0 || amount.bytes > 0) parts.push_back(model::FormatAmount(kind, amount));
  }
  return parts.empty() ? "nothing" : fmt::to_string(fmt::join(parts, " and "));
}

std::string Subject(const ScopeResult& scope) {
  const std::string name = Printable(scope.name);
  switch (scope.kind) {
    case ScopeKind::kStartup:
      return "the code that ran before the tests";
    case ScopeKind::kEnvironment:
      return "the set-up or tear-down of the global environments";
    case ScopeKind::kSuite:
      return "the set-up or tear-down of the suite " + name;
    case ScopeKind::kStatement:
      return "the statement";
    case ScopeKind::kProgram:
      return "the program " + name;
    case ScopeKind::kTest:
      break;
  }
  return "the test " + name;
}

std::string SummaryLine(const ScopeResult& scope, const Groups& failing) {
  std::string text = "Leaked " + Total(failing);
  const bool is_rate = std::all_of(failing.begin(), failing.end(), [](const JudgedFinding* group) {
    return group->finding.kind == Kind::kGrowing;
  });
  if (is_rate) text += " a round";
  if (scope.kind != ScopeKind::kTest || scope.lost_later) text += " in " + Subject(scope);
  text += fmt::format(" (threshold {}).", FormatCount(scope.limits.threshold));
  if (scope.lost_later && scope.lost_at_exit) {
    text +=
        "\nThe memory was reachable until the program's exit, when the static objects were "
        "destroyed.";
  } else if (scope.lost_later) {
    text +=
        "\nThe memory was still reachable when that ended. Later code dropped the last pointer to "
        "it.";
  }
  std::set<std::string> starters;
  for (const JudgedFinding* group : failing) {
    starters.insert(group->finding.thread_starters.begin(), group->finding.thread_starters.end());
  }
  for (const std::string& test : starters) {
    text += fmt::format(
        "\nA thread that the test {} left running had a part in it, so the fault may lie there.",
        Printable(test));
  }
  return text;
}

// `ctest -T memcheck` counts each line with "Direct leak of" as a defect, so only a failing group
// gets those words.
std::string Heading(const JudgedFinding& group) {
  const std::string heading =
      (Fails(group.standing) ? "Direct leak of " : "") + DescribeAmount(group.finding);
  return fmt::format("{:<73} [{}]\n", heading, Printable(group.finding.fingerprint));
}

// Where each of the other causes leaves the stack that is shown.
std::string OtherPaths(const FoldedGroup& folded, const StackStyle& style) {
  constexpr std::size_t kMostListed = 5;
  if (folded.other_paths == 0) return {};
  std::string text = fmt::format("    This counts {} to the same site.\n",
                                 FormatCount(folded.other_paths, "other path"));
  const std::vector<std::string> shown = model::CauseFrames(folded.group.finding.frames);
  std::size_t listed = 0;
  for (const auto& [fingerprint, other] : folded.other_causes) {
    if (++listed > kMostListed) break;
    const model::CauseOutline cause = model::OutlineCause(other->finding.frames);
    const auto fork =
        std::mismatch(cause.names.begin(), cause.names.end(), shown.begin(), shown.end()).first;
    model::Stack callers;
    for (std::size_t at = fork - cause.names.begin(); at < cause.frames.size(); ++at)
      callers.emplace_back(*cause.frames[at]);
    if (callers.size() > 2) callers.erase(callers.begin() + 1, callers.end() - 1);
    if (callers.empty() && cause.test != nullptr) callers.emplace_back(*cause.test);
    if (callers.empty()) continue;
    std::vector<std::string> places;
    for (const model::SharedFrame& caller : callers)
      places.push_back(DescribeInOneLine({caller}, style));
    text += fmt::format("    Also through {} [{}]\n", fmt::join(places, " and "),
                        Printable(fingerprint));
  }
  return text;
}

// Three lines and any notes, for a site that an earlier failure has shown in full.
std::string Reminder(const JudgedFinding& group, const std::string& shown_under,
                     const StackStyle& style) {
  constexpr std::size_t kMostFrames = 12;
  model::Stack frames = model::UserFrames(group.finding.frames);
  if (frames.size() > kMostFrames)
    frames.erase(frames.begin() + kMostFrames / 2, frames.end() - kMostFrames / 2);
  // A note is about this scope, such as the thread that allocated.
  return fmt::format("{}    {}\n    The same site is shown in full under {}.\n{}", Heading(group),
                     DescribeInOneLine(frames, style), Printable(shown_under),
                     DescribeNotes(group.finding));
}

std::string DescribeGroup(const FoldedGroup& folded, const std::string* shown_under,
                          const StackStyle& style) {
  const JudgedFinding& group = folded.group;
  std::string text = shown_under != nullptr
                         ? Reminder(group, *shown_under, style)
                         : Heading(group) + DescribeDetails(group.finding, style);
  if (shown_under == nullptr || !folded.other_causes.empty()) text += OtherPaths(folded, style);
  return text + BaselineLine(group);
}

struct GroupList {
  std::string text;
  Groups in_full;
};

GroupList ListGroups(const std::vector<FoldedGroup>& groups, const std::string& scope_label,
                     const FailureOptions& options) {
  const StackStyle style{options.depth, options.source_root};
  GroupList list;
  Groups not_shown;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const JudgedFinding& group = groups[index].group;
    if (index < kGroupsInFull) {
      const std::string* shown_under =
          options.earlier == nullptr ? nullptr
                                     : options.earlier->ShownUnder(groups[index], scope_label);
      list.text += "\n" + DescribeGroup(groups[index], shown_under, style);
      if (shown_under == nullptr) list.in_full.push_back(&group);
    } else if (index < kGroupsInFull + kGroupsInBrief) {
      if (index == kGroupsInFull)
        list.text += "\nThe smaller groups, with their innermost frame only:\n";
      model::Stack innermost = model::UserFrames(group.finding.frames);
      if (!innermost.empty()) innermost.resize(1);
      list.text += Heading(group) + DescribeFrames(innermost, style);
    } else {
      not_shown.push_back(&group);
    }
    if (options.earlier != nullptr)
      options.earlier->Add(groups[index], scope_label, index < kGroupsInFull);
  }
  if (!not_shown.empty()) {
    list.text += fmt::format(
        "\nNot shown: {} with {}. --leakgate_output=DIR stores them all for `leakgate report "
        "DIR`.\n",
        FormatCount(not_shown.size(), "more group"), Total(not_shown));
  }
  return list;
}

std::string UncountedLine(const model::Verdict& verdict, Standing standing, std::string_view why) {
  const Groups groups = Select(verdict, [standing](Standing each) { return each == standing; });
  return groups.empty() ? "" : fmt::format("Not counted: {} {}.\n", Total(groups), why);
}

std::string_view Remedy(Kind kind) {
  switch (kind) {
    case Kind::kJni:
      return "Pair each JNI call with its Delete, Release, Exit, Pop or Detach, on every path.";
    case Kind::kRetained:
      return "Have the holder release the memory before the test ends.";
    case Kind::kGrowing:
      return "Remove old entries from the holder, or put a bound on it.";
    case Kind::kFd:
      return "Close the descriptor on every path.";
    case Kind::kThread:
      return "Stop the thread and join it before the test ends.";
    case Kind::kMmap:
      return "Unmap the region on every path.";
    case Kind::kJava:
      return "Drop the references that keep the Java objects alive.";
    case Kind::kUnclosed:
      return "Call close() or end() on every path, as try-with-resources does.";
    default:
      return "Release the memory on every path.";
  }
}

bool HasNativeFrame(const model::Stack& frames) {
  return std::any_of(frames.begin(), frames.end(), [](const model::Frame& frame) {
    return frame.language == model::Language::kNative;
  });
}

bool LacksDebugData(const Groups& failing) {
  return std::all_of(failing.begin(), failing.end(), [](const JudgedFinding* group) {
    const model::Stack& frames = group->finding.frames;
    return HasNativeFrame(frames) && model::UserLocation(frames) == nullptr;
  });
}

bool IsTailCallOfTest(const model::Finding& finding) {
  const model::StackOutline outline = model::Outline(finding.frames);
  return outline.reaches_runner && !outline.has_user_frames;
}

std::string WayForward(const ScopeResult& scope, const Groups& failing,
                       const FailureOptions& options) {
  if (failing.empty()) return {};
  std::string text;
  std::set<std::string> given;
  for (const JudgedFinding* group : failing) {
    const std::string& own = group->finding.explanation.advice;
    const std::string advice = own.empty() ? std::string(Remedy(group->finding.kind)) : own;
    for (const std::string_view line : model::Split(advice, '\n')) {
      if (given.emplace(line).second) text += Printable(line) + "\n";
    }
  }
  if (IsTailCallOfTest(failing.front()->finding)) {
    text +=
        "The call was the test's last, and left no frame. For its line, build with "
        "-fno-optimize-sibling-calls.\n";
  } else if (LacksDebugData(failing)) {
    text += "For files and lines, build with -g and do not strip.\n";
  }

  std::vector<std::string> ways;
  const model::Finding& largest = failing.front()->finding;
  if (model::IsHeapKind(largest.kind) && options.has_cpp_api && scope.kind != ScopeKind::kProgram) {
    ways.emplace_back("call leakgate::IgnoreObject(pointer)");
  }
  if (const std::string rule = Printable(largest.explanation.suppression); !rule.empty()) {
    ways.push_back("suppress it with `" + rule + "`");
  }
  if (scope.kind != ScopeKind::kStatement) ways.emplace_back("accept it with `leakgate baseline`");
  if (ways.size() > 1) ways.back().insert(0, "or ");
  if (!ways.empty()) text += fmt::format("If it is intended, {}.\n", fmt::join(ways, ", "));
  return text;
}

std::string ReproduceLine(const FailureOptions& options) {
  return options.reproduce.empty() ? "" : "Reproduce: " + ShellCommand(options.reproduce) + "\n";
}

std::string WithoutLastLineEnd(std::string text) {
  while (model::EndsWith(text, "\n")) text.pop_back();
  return text;
}

}  // namespace

FailureText DescribeFailure(const ScopeResult& scope, const model::Verdict& verdict,
                            const FailureOptions& options) {
  FailureText failure;
  const Groups failing = Select(verdict, model::Fails);
  std::string text;
  if (!failing.empty()) {
    const std::vector<FoldedGroup> folded = FoldBySite(failing);
    const GroupList list = ListGroups(folded, model::ScopeLabel(scope), options);
    text = SummaryLine(scope, failing) + "\n" + list.text + "\n" +
           UncountedLine(verdict, Standing::kAccepted, "that the baseline accepts") +
           UncountedLine(verdict, Standing::kTolerated, "within the thresholds") +
           WayForward(scope, list.in_full, options);
  }
  if (scope.status == model::CheckStatus::kInconclusive) {
    std::string reason = Printable(scope.reason);
    if (model::EndsWith(reason, ".")) reason.pop_back();
    text += fmt::format(
        "The leak check of {} is inconclusive: {}.\n"
        "A check that could not finish is not a pass. Remove the cause{}.\n",
        Subject(scope), reason,
        scope.kind == ScopeKind::kTest && options.has_cpp_api
            ? ", or call leakgate::SkipCheck(reason) in the test"
            : "");
  }
  failure.message = WithoutLastLineEnd(text + ReproduceLine(options));
  for (const JudgedFinding* group : failing) {
    if (const model::Frame* const frame = model::UserLocation(group->finding.frames)) {
      failure.file = ShownPath(frame->file, options.source_root);
      failure.line = frame->line;
      break;
    }
  }
  return failure;
}

std::string DescribeNote(const ScopeResult& scope, const model::Verdict& verdict,
                         const FailureOptions& options) {
  const Groups noted =
      Select(verdict, [](Standing standing) { return standing == Standing::kNoted; });
  if (noted.empty() || scope.status == model::CheckStatus::kSkipped) return {};
  std::string_view why = "`fail_on` does not name this kind";
  if (scope.left_early) why = "it had already failed or skipped itself, and may have left early";
  if (scope.kind == ScopeKind::kStartup) why = "no test is responsible";
  return WithoutLastLineEnd(fmt::format("Note: {} left {} behind. This fails nothing: {}.\n{}",
                                        Subject(scope), Total(noted), why,
                                        ListGroups(FoldBySite(noted), {}, options).text));
}

std::string CDashMeasurement(const model::Verdict& verdict) {
  std::uint64_t bytes = 0;
  for (const JudgedFinding& group : verdict.groups) bytes += group.finding.total.bytes;
  return CDashMeasurement(bytes);
}

std::string CDashMeasurement(std::uint64_t bytes) {
  return fmt::format(
      R"(<CTestMeasurement type="numeric/double" name="leakgate_bytes">{}</CTestMeasurement>)",
      bytes);
}

std::string ShellQuote(const std::string& word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = word;
  model::ReplaceAll(quoted, "'", R"('\'')");
  return "'" + quoted + "'";
}

std::string ShellCommand(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + ShellQuote(word);
  return command;
}

}  // namespace leakgate::formats
