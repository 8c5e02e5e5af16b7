// Collapsed stacks, as async-profiler, heaptrack and `report --format folded` write them. Each line
// has the frames of one stack, outermost first, and a number:
// main;Server::Run;java/util/zip/Deflater.init_[j];malloc 262144

#include <algorithm>
#include <optional>

#include "formats/dumps/dump_builder.hpp"
#include "formats/dumps/limits.hpp"
#include "formats/dumps/readers.hpp"
#include "model/profiles/named_stacks.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

// Empty unless the line ends in a blank and digits.
std::string_view NumberOfStack(std::string_view line) {
  const std::size_t blank = line.find_last_not_of("0123456789");
  return blank != std::string_view::npos && IsBlank(line[blank]) ? line.substr(blank + 1) : "";
}

model::Frame CollapsedFrame(std::string_view name) {
  model::Frame frame;
  // async-profiler's mark for how a method ran: interpreted, compiled or inlined.
  if (model::MatchesAny("*_[j],*_[i],*_[0],*_[1]", name)) {
    name.remove_suffix(4);
    frame.language = model::Language::kJava;
  }
  frame.function = name;
  return frame;
}

// In prose, a blank follows a semicolon.
bool HasSeveralFrames(std::string_view line) {
  const std::size_t separator = line.find(';');
  return separator < line.size() - 1 && !IsBlank(line[separator + 1]);
}

// Innermost first, and without the allocator. `is_allocator` has an item for each known frame.
std::vector<std::uint32_t> StackOf(const std::vector<std::string_view>& names,
                                   model::NamedStacks& stacks, std::vector<bool>& is_allocator) {
  std::vector<std::uint32_t> stack;
  for (const std::string_view name : names) {
    if (model::Trim(name).empty()) continue;
    const model::Frame frame = CollapsedFrame(model::Trim(name));
    stack.push_back(stacks.Intern(frame));
    if (stack.back() == is_allocator.size())
      is_allocator.push_back(model::RoleOf(frame) == model::FrameRole::kAllocator);
  }
  while (stack.size() > 1 && is_allocator[stack.back()]) stack.pop_back();
  std::reverse(stack.begin(), stack.end());
  return stack;
}

}  // namespace

bool AreCollapsedStacks(std::string_view first_text) {
  // Any text may come first. From the first stack on, most lines must be stacks with several
  // frames.
  std::optional<std::ptrdiff_t> lead;
  for (const std::string_view untrimmed : model::Split(first_text, '\n')) {
    const std::string_view line = model::Trim(untrimmed);
    // A colour code has a semicolon too.
    if (NumberOfStack(line).empty() || model::Contains(line, "\x1b[")) {
      if (lead && !line.empty() && !HasSeveralFrames(line)) --*lead;
    } else if (HasSeveralFrames(line)) {
      lead = lead.value_or(0) + 1;
    }
  }
  return lead > 0;
}

model::Dump ReadCollapsedStacks(LineReader& lines, const ReadOptions& /*options*/) {
  DumpBuilder builder(lines, "collapsed");
  model::Profile& profile = builder.dump().profile;
  profile.notes.emplace_back(
      "Collapsed stacks have one number and no unit. It is shown as bytes, and blocks are not "
      "counted.");
  model::NamedStacks stacks(profile);
  model::Amount sum;
  std::vector<bool> is_allocator;
  std::size_t stored_frames = 0;
  while (lines.Next()) {
    const std::string_view number = NumberOfStack(lines.text());
    // Above the first stack, a sentence can end in a number too.
    const bool is_prose = profile.frames.empty() && !HasSeveralFrames(lines.text()) &&
                          model::Split(lines.text(), ' ').size() > 2 &&
                          !model::MatchesAny("*(*) *", lines.text());
    if (number.empty() || is_prose) {
      if (!profile.frames.empty() && HasSeveralFrames(lines.text()))
        builder.MarkIncomplete(lines.number(), "expected a whole number after the stack");
      continue;
    }
    builder.Accept();
    const model::Amount amount{model::ParseNumber<std::uint64_t>(number).value_or(UINT64_MAX), 0};
    builder.Accumulate(sum, amount);
    const std::vector<std::string_view> names =
        model::Split(lines.text().substr(0, lines.text().size() - number.size()), ';');
    builder.CheckDepth(names.size());
    const std::vector<std::uint32_t> stack = StackOf(names, stacks, is_allocator);
    const std::size_t groups = profile.groups.size();
    if (amount.bytes != 0) stacks.Add(stack, amount);
    if (profile.groups.size() != groups) stored_frames += stack.size();
    if (std::max(profile.groups.size(), profile.frames.size()) > kMostStacks ||
        stored_frames > kMostStoredFrames)
      lines.Fail("the dump passes the limit of " + model::FormatCount(kMostStacks) +
                 " distinct stacks or frames, or of " + model::FormatCount(kMostStoredFrames) +
                 " frames in all");
  }
  return builder.Finish();
}

}  // namespace leakgate::formats
