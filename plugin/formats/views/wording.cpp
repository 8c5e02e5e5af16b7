#include "formats/views/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <set>

#include "formats/console/baseline_text.hpp"
#include "formats/console/failure_text.hpp"
#include "formats/console/finding_text.hpp"
#include "formats/io/printable.hpp"
#include "formats/views/java_wording.hpp"
#include "model/profiles/diff.hpp"
#include "model/profiles/frame_label.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

using model::FormatAmount;
using model::FormatCount;
using model::Group;
using model::Kind;
using model::Magnitude;

const char* SignOf(std::int64_t value) { return value < 0 ? "-" : "+"; }

const char* StateOf(Kind kind, model::Measure measure) {
  switch (kind) {
    case Kind::kLost:
      return "lost";
    case Kind::kJni:
      return "never given back";
    case Kind::kRetained:
      return "retained";
    case Kind::kGrowing:
      return "growing";
    case Kind::kFd:
      return "left open";
    case Kind::kThread:
      return "left running";
    case Kind::kMmap:
      return "left mapped";
    case Kind::kJava:
      return "accumulated";
    case Kind::kUnclosed:
      return "never closed";
    case Kind::kLive:
      break;
  }
  return measure.allocated ? "allocated" : "held";
}

// "2 new, 1 accepted"
std::string CountByStatus(const View& view) {
  std::map<std::pair<Urgency, std::string>, std::uint64_t> counts;
  for (const Group* group : view.groups())
    ++counts[{view.UrgencyOf(*group), view.StatusOf(*group)}];
  std::string text;
  for (const auto& [status, count] : counts) {
    if (status.second.empty()) continue;
    text += (text.empty() ? "" : ", ") + FormatCount(count) + " " + status.second;
  }
  return text;
}

// Descriptors and threads are left out, as they are no blocks.
std::string DescribeTotal(const View& view) {
  model::Change total;
  for (const Group* group : view.groups()) {
    const model::Change change = view.measure().ChangeOf(*group);
    if (change.bytes != 0 || IsHeapKind(group->kind)) {
      total += change;
    }
  }
  if (view.profile().counts_objects()) total = view.total();
  if (total.empty() && !view.profile().is_difference && view.profile().run) return "";
  std::string text = DescribeChange(view, Kind::kLive, total);
  if (Magnitude(total.bytes) >= 1U << 20U) text += " (" + RoundedBytes(total.bytes) + ")";
  return text;
}

std::string DescribeRun(const model::Summary& run) {
  const std::size_t skipped = CountTests(run, model::CheckStatus::kSkipped);
  return "Checked " + FormatCount(CountTests(run, model::CheckStatus::kChecked), "test") + " in " +
         FormatCount(run.reports, "report") +
         (skipped == 0 ? "" : ", and skipped " + FormatCount(skipped)) + ".";
}

std::string StackLines(const View& view, const Group& group) {
  model::Stack frames;
  for (const std::uint32_t index : group.frames) {
    model::Frame& frame = frames.emplace_back(view.profile().frames[index]).Edit();
    frame.file = view.PathOf(frame);
  }
  return DescribeFrames(frames, {frames.size(), ""});
}

std::string TestLines(const View& view, const Group& group, std::size_t most) {
  const std::vector<TestShare> shares = TestsOf(view.profile(), group);
  std::string text;
  for (std::size_t index = 0; index < std::min(shares.size(), most); ++index) {
    const auto [test, occurrence] = shares[index];
    text += "  In " + Printable(*test);
    if (view.profile().is_difference) {
      text += ": " + DescribeChange(view, group.kind, model::ChangeInTest(group, *test));
    } else if (occurrence != nullptr) {
      text += ": " + DescribeOccurrence(group.kind, *occurrence);
    }
    text += "\n";
  }
  if (shares.size() > most) text += "  In " + FormatCount(shares.size() - most, "more test") + "\n";
  return text;
}

// A cause is a chain of functions, and one function can leak on several lines.
std::string DescribeOtherSites(const View& view, const Group& group) {
  constexpr std::size_t kMostSites = 8;
  const auto place_of = [&view](const model::Sample& stack) {
    const std::optional<std::uint32_t> site = view.Site(stack);
    return site ? view.PlaceOf(view.profile().frames[*site]) : "";
  };
  std::set<std::string> places = {"", place_of(group)};
  std::string text;
  for (const model::Sample& part : group.parts) {
    if (part.in_use.blocks == 0) continue;
    const auto [place, added] = places.insert(place_of(part));
    if (!added) continue;
    if (places.size() > kMostSites + 2) return text + " and elsewhere.";
    text += (text.empty() ? "Also allocated at " : ", ") + *place;
  }
  return text.empty() ? text : text + ".";
}

std::string DescribeHolders(const View& view, const std::vector<model::Holder>& holders) {
  std::string text;
  for (const model::Holder& holder : holders) {
    text += (text.empty() ? "Held by " : ", which points to ") + holder.description;
    if (const model::Frame* frame = model::UserLocation(holder.frames)) {
      text += " from " + model::ShortLabel(*frame) + " (" + view.PlaceOf(*frame) + ")";
    }
  }
  return text + ".";
}

model::Finding WithRelativePaths(const View& view, model::Finding finding) {
  const auto shorten = [&view](model::Stack& frames) {
    for (model::SharedFrame& frame : frames) frame.Edit().file = view.PathOf(frame);
  };
  shorten(finding.frames);
  for (model::Clue& clue : finding.explanation.clues) shorten(clue.frames);
  for (model::Holder& holder : finding.holders) shorten(holder.frames);
  return finding;
}

std::vector<std::string_view> LinesOfAdvice(const model::Explanation& explanation) {
  if (explanation.advice.empty()) return {};
  return model::Split(explanation.advice, '\n');
}

void AddExplanation(const model::Explanation& explanation, std::vector<std::string>& remarks) {
  if (!explanation.source.empty()) remarks.push_back("Allocated by: " + explanation.source);
  for (const model::Clue& clue : explanation.clues) remarks.push_back(DescribeClue(clue, {}));
  for (const std::string_view line : LinesOfAdvice(explanation)) remarks.emplace_back(line);
}

}  // namespace

std::string RoundedBytes(std::int64_t bytes) {
  constexpr std::array<const char*, 6> kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (Magnitude(bytes) < 1024) return fmt::format("{} B", bytes);
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; std::abs(value) >= 1023.95; ++unit) value /= 1024;
  return fmt::format("{:.1f} {}", value, kUnits.at(unit));
}

std::string Percentage(std::int64_t part, double whole) {
  return fmt::format("{:.1f}%", whole == 0 ? 0 : 100 * static_cast<double>(part) / whole);
}

std::string Abbreviate(std::string_view text, std::size_t size) {
  constexpr std::string_view kEllipsis = "...";
  if (text.size() <= size) return std::string(text);
  std::size_t end = size - std::min(size, kEllipsis.size());
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return std::string(text.substr(0, end)).append(kEllipsis);
}

std::string DescribeChange(const View& view, Kind kind, const model::Change& change) {
  const model::Amount size{Magnitude(change.bytes), Magnitude(change.blocks)};
  const bool of_objects = view.profile().counts_objects();
  if (!view.profile().is_difference) return FormatAmount(of_objects ? Kind::kJava : kind, size);
  if (change.bytes == 0 && !IsHeapKind(kind)) {
    return SignOf(change.blocks) + FormatAmount(kind, size);
  }
  return SignOf(change.bytes) + FormatCount(size.bytes, "byte") + ", " + SignOf(change.blocks) +
         FormatCount(size.blocks, of_objects ? "Java object" : "block");
}

std::string Headline(const View& view) {
  const std::size_t count = view.groups().size();
  const std::string total = DescribeTotal(view);
  if (view.profile().is_difference) {
    return count == 0 ? "No change." : total + ": " + CountByStatus(view) + ".";
  }
  if (!view.profile().run) {
    return total + (view.measure().allocated ? " allocated, " : " in use, ") +
           (view.profile().counts_objects() ? "in " + FormatCount(count, "group")
                                            : "from " + FormatCount(count, "stack")) +
           ".";
  }
  if (count == 0) {
    return view.problems().empty() ? "No findings." : "No findings, but the check is incomplete.";
  }
  return FormatCount(count, "finding") + (total.empty() ? "" : " of " + total) + ": " +
         CountByStatus(view) + ".";
}

std::vector<std::string> Background(const View& view) {
  const model::Profile& profile = view.profile();
  std::vector<std::string> lines;
  if (profile.run) {
    lines.push_back(DescribeRun(*profile.run));
    if (!profile.run->fixed.empty()) {
      lines.push_back("The baseline accepts " + FormatCount(profile.run->fixed.size(), "cause") +
                      " that this run shows to be fixed: use `leakgate baseline --tighten`.");
    }
  }
  if (profile.footprint && !profile.is_difference) {
    lines.push_back("The allocator held " + FormatCount(*profile.footprint, "byte") +
                    " from the system.");
  }
  if (std::string unheld = DescribeUnheldObjects(view); !unheld.empty())
    lines.push_back(std::move(unheld));
  for (const std::string& note : profile.notes) lines.push_back(Printable(note));
  return lines;
}

std::string CulpritName(const View& view, const Group& group) {
  const std::optional<std::uint32_t> culprit = view.Culprit(group);
  return culprit ? Printable(view.ShortName(*culprit)) : model::kNoStack;
}

std::string Title(const View& view, const Group& group) {
  if (view.profile().counts_objects()) return TitleOfObjects(view, group);
  std::string title = DescribeChange(view, group.kind, view.measure().ChangeOf(group)) + " " +
                      StateOf(group.kind, view.measure()) +
                      (group.kind == Kind::kLive ? " by " : " in ") + CulpritName(view, group);
  if (const std::string entry = EntryOf(group); !entry.empty())
    title += ", from " + Printable(entry);
  return title;
}

std::string DescribeOccurrence(Kind kind, const model::Occurrence& occurrence) {
  std::string text = FormatAmount(kind, occurrence.amount) + ", ";
  text += model::StandingName(occurrence.standing);
  const model::Allowance& allowance = occurrence.match.allowance;
  if (allowance.cap && occurrence.standing == model::Standing::kGrown) {
    text += " (the baseline allows " + DescribeCap(kind, allowance.cap->amount) + ")";
  } else if (allowance.is_unseen && allowance.cap) {
    text += " (the baseline has never seen this test)";
  }
  return text;
}

std::vector<std::string> Remarks(const View& view, const Group& group) {
  std::vector<std::string> remarks;
  const model::Amount& before = view.measure().Before(group);
  const model::Amount& after = view.measure().After(group);
  const bool of_objects = view.profile().counts_objects();
  if (of_objects) remarks = RemarksOnObjects(view, group);
  if (before.blocks != 0 && after.blocks != 0) {
    const Kind kind = of_objects ? Kind::kJava : group.kind;
    remarks.push_back("From " + FormatAmount(kind, before) + " to " + FormatAmount(kind, after) +
                      ".");
  }
  if (!group.cause) return remarks;
  const model::Cause& cause = *group.cause;
  if (std::string sites = DescribeOtherSites(view, group); !sites.empty())
    remarks.push_back(std::move(sites));
  const model::Finding& example = cause.example;
  AddExplanation(WithRelativePaths(view, example).explanation, remarks);
  constexpr std::size_t kMostNotes = 8;
  const std::size_t shown = std::min(example.notes.size(), kMostNotes);
  std::copy_n(example.notes.begin(), shown, std::back_inserter(remarks));
  if (shown < example.notes.size())
    remarks.push_back("And " + FormatCount(example.notes.size() - shown, "more note") + ".");
  if (!example.holders.empty()) remarks.push_back(DescribeHolders(view, example.holders));
  if (cause.was_clean) remarks.emplace_back(kWasClean);
  if (!cause.former_names.empty()) {
    remarks.push_back("Renamed from " + DescribeCauseNames(cause.former_names) +
                      ". `leakgate baseline --renames` accepts the new name.");
  }
  if (!cause.reason.empty()) remarks.push_back("Reason in the baseline: " + cause.reason);
  if (!cause.expires.empty()) remarks.push_back("Accepted until " + cause.expires + ".");
  if (view.UrgencyOf(group) == Urgency::kFailing && !cause.reproduce.empty()) {
    remarks.push_back("Reproduce: " + ShellCommand(cause.reproduce));
  }
  for (std::string& remark : remarks) remark = Printable(remark);
  return remarks;
}

std::string Details(const View& view, const Group& group, std::size_t most_tests) {
  std::string text = StackLines(view, group);
  for (const std::string& remark : Remarks(view, group)) text += "  " + remark + "\n";
  return text + TestLines(view, group, most_tests);
}

std::string Details(const View& view, const model::Occurrence& occurrence) {
  std::string text;
  for (const model::Finding& finding : occurrence.findings) {
    text += (text.empty() ? "" : "  and\n") +
            DescribeDetails(WithRelativePaths(view, finding),
                            {finding.frames.size(), view.sources().root()});
    for (const std::string_view line : LinesOfAdvice(finding.explanation))
      text += "  " + Printable(line) + "\n";
  }
  return text;
}

std::string OneLine(const View& view, const Group& group) {
  const std::string status = view.StatusOf(group);
  std::string text = (status.empty() ? "" : status + ": ") + Title(view, group);
  if (group.tests.empty()) return text;
  text += " (" + Printable(*TestsOf(view.profile(), group)[0].test);
  if (group.tests.size() > 1) text += " and " + FormatCount(group.tests.size() - 1, "more test");
  return text + ")";
}

}  // namespace leakgate::formats
