#include "formats/console/finding_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "formats/io/printable.hpp"
#include "model/stacks/cause.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

using model::FormatCount;
using model::Frame;

constexpr std::size_t kLongestName = 160;
constexpr std::size_t kWidestColumn = 60;
constexpr std::size_t kMostNotes = 8;
constexpr std::size_t kHoldersAtEachEnd = 4;

std::string ShownName(const Frame& frame) {
  if (frame.function.empty()) return "??";
  std::string name = model::ShortName(frame.function);
  if (name.size() > kLongestName) name = model::BareName(frame.function) + "(...)";
  if (name.size() > 2 * kLongestName) name = name.substr(0, 2 * kLongestName) + "...";
  return Printable(name);
}

std::string ShownPlace(const Frame& frame, const StackStyle& style) {
  if (!frame.file.empty()) {
    const std::string path = Printable(ShownPath(frame.file, style.source_root));
    return frame.line == 0 ? path : fmt::format("{}:{}", path, frame.line);
  }
  if (frame.module.empty() && frame.offset == 0) return {};
  return Printable(model::ModuleAndOffset(frame));
}

std::string DescribeHolder(const model::Holder& holder, const StackStyle& style) {
  std::string text = Printable(holder.description);
  const std::vector<const Frame*> frames = model::Outline(holder.frames).frames;
  if (frames.empty()) return text;
  const Frame* const located = model::UserLocation(holder.frames);
  const Frame& frame = located != nullptr ? *located : *frames.front();
  return fmt::format("{}, allocated in {} at {}", text, ShownName(frame), ShownPlace(frame, style));
}

std::string DescribeHolders(const std::vector<model::Holder>& holders, const StackStyle& style) {
  std::string text;
  for (std::size_t index = 0; index < holders.size(); ++index) {
    if (index == kHoldersAtEachEnd && holders.size() > 2 * kHoldersAtEachEnd + 1) {
      text += fmt::format("      through {}\n",
                          FormatCount(holders.size() - 2 * kHoldersAtEachEnd, "more block"));
      index = holders.size() - kHoldersAtEachEnd;
    }
    text += fmt::format("    {} {}\n", index == 0 ? "Held by" : "  through",
                        DescribeHolder(holders[index], style));
  }
  return text;
}

// Such frames only pass a call on, as those of the standard library do.
model::Stack WithoutAbseilsInsides(model::Stack frames) {
  const auto is_inside = [](const Frame& frame) {
    const std::string name =
        model::Contains(frame.function, "absl::") ? model::BareName(frame.function) : "";
    return model::StartsWith(name, "absl::") &&
           (model::Contains(name, "_internal::") || model::Contains(name, "::internal_"));
  };
  if (!std::all_of(frames.begin(), frames.end(), is_inside))
    frames.erase(std::remove_if(frames.begin(), frames.end(), is_inside), frames.end());
  return frames;
}

std::string DescribeExplanation(const model::Explanation& explanation, const StackStyle& style) {
  std::string text;
  if (!explanation.source.empty())
    text += "    Allocated by: " + Printable(explanation.source) + "\n";
  if (!explanation.contents.empty())
    text += "    Its text: \"" + Printable(explanation.contents) + "\"\n";
  for (const model::Clue& clue : explanation.clues) {
    if (clue.frames.size() <= 2) {
      text += "    " + DescribeClue(clue, style) + "\n";
      continue;
    }
    std::string stack = "\n" + DescribeFrames(clue.frames, style);
    model::ReplaceAll(stack, "\n ", "\n   ");
    text += "    " + Printable(clue.description) + ", in:" + stack;
  }
  return text;
}

}  // namespace

model::Stack SiteFrames(const model::Stack& frames) {
  constexpr std::size_t kMostShown = 3;
  const model::CauseOutline cause = model::OutlineCause(frames);
  model::Stack site;
  for (std::size_t at = cause.site_size - std::min(cause.site_size, kMostShown);
       at < cause.site_size; ++at)
    site.emplace_back(*cause.frames[at]);
  return site;
}

std::string DescribeInOneLine(const model::Stack& frames, const StackStyle& style) {
  std::vector<std::string> calls;
  for (const Frame& frame : frames) {
    const std::string place = ShownPlace(frame, style);
    calls.push_back(
        frame.function.empty() ? place : ShownName(frame) + (place.empty() ? "" : " at " + place));
  }
  return calls.empty() ? "(no stack)" : fmt::to_string(fmt::join(calls, ", called by "));
}

std::string DescribeClue(const model::Clue& clue, const StackStyle& style) {
  if (clue.frames.empty()) return Printable(clue.description);
  if (clue.frames.size() > 1)
    return Printable(clue.description) + " in " + DescribeInOneLine(clue.frames, style);
  const Frame& frame = clue.frames.front();
  const std::string function =
      frame.function.empty() ? "" : Printable(model::BareName(frame.function)) + ", ";
  return Printable(clue.description) + " in " + function + ShownPlace(frame, style);
}

std::string ShownPath(const std::string& path, const std::string& source_root) {
  const std::string folder = model::EndsWith(source_root, "/") ? source_root : source_root + "/";
  return folder != "/" && model::StartsWith(path, folder) ? path.substr(folder.size()) : path;
}

std::string DescribeAmount(const model::Finding& finding) {
  const model::Amount direct{
      finding.total.bytes - std::min(finding.indirect.bytes, finding.total.bytes),
      finding.total.blocks - std::min(finding.indirect.blocks, finding.total.blocks)};
  // A Valgrind rule can suppress a direct leak and leave only its indirect blocks in the finding.
  const bool has_owner = direct.blocks > 0;
  std::string text = model::FormatAmount(finding.kind, has_owner ? direct : finding.total);
  if (finding.kind == model::Kind::kRetained) text += ", still reachable";
  if (finding.kind == model::Kind::kGrowing) text += ", growing each round";
  if (const std::string entry = model::EntryName(finding.frames); !entry.empty()) {
    text += ", from " + Printable(entry);
  }
  if (has_owner && finding.indirect.blocks > 0) {
    text += fmt::format(", holding {} in {}", FormatCount(finding.indirect.bytes, "more byte"),
                        FormatCount(finding.indirect.blocks, "block"));
  }
  return text;
}

std::string DescribeFrames(const model::Stack& frames, const StackStyle& style) {
  struct Row {
    std::string name;
    std::string place;
    std::size_t repeats;
  };
  std::vector<Row> rows;
  std::size_t width = 0;
  std::size_t used = 0;
  for (; used < frames.size(); ++used) {
    Row row{ShownName(frames[used]), ShownPlace(frames[used], style), 1};
    if (!rows.empty() && rows.back().name == row.name && rows.back().place == row.place) {
      ++rows.back().repeats;
      continue;
    }
    if (rows.size() == std::max<std::size_t>(style.depth, 1)) break;
    if (row.name.size() <= kWidestColumn) width = std::max(width, row.name.size());
    rows.push_back(std::move(row));
  }
  std::string text;
  for (const Row& row : rows) {
    text.append("    ").append(model::Trim(fmt::format("{:<{}} {}", row.name, width, row.place)));
    text += row.repeats == 1 ? "\n" : fmt::format(" ({} times)\n", FormatCount(row.repeats));
  }
  if (used < frames.size()) {
    text += fmt::format("    ... and {}; raise `depth` to see more\n",
                        FormatCount(frames.size() - used, "outer frame"));
  }
  return text;
}

std::string DescribeNotes(const model::Finding& finding) {
  std::string text;
  const std::size_t shown = std::min(finding.notes.size(), kMostNotes);
  for (std::size_t index = 0; index < shown; ++index)
    text += "    " + Printable(finding.notes[index]) + "\n";
  if (shown < finding.notes.size()) {
    text += fmt::format("    ... and {}\n", FormatCount(finding.notes.size() - shown, "more note"));
  }
  return text;
}

std::string DescribeDetails(const model::Finding& finding, const StackStyle& style) {
  return DescribeFrames(WithoutAbseilsInsides(model::UserFrames(finding.frames)), style) +
         DescribeExplanation(finding.explanation, style) + DescribeHolders(finding.holders, style) +
         DescribeNotes(finding);
}

}  // namespace leakgate::formats
