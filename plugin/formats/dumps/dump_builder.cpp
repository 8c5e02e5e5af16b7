#include "formats/dumps/dump_builder.hpp"

#include <utility>

#include "formats/dumps/limits.hpp"
#include "formats/dumps/wrapped_stack.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

// A line such as `...`, which marks what someone left out of an excerpt.
bool IsEllipsis(std::string_view text) {
  return text == "..." || text == "[...]" || text == "(...)" || text == "\u2026";
}

bool IsMapTitle(std::string_view text) {
  Scanner line(text);
  return (line.Take("MAPPED_LIBRARIES:") || line.Take("--- Memory map: ---") ||
          line.Take("MAPS")) &&
         line.AtEnd();
}

}  // namespace

DumpBuilder::DumpBuilder(LineReader& lines, std::string format) : lines_(lines) {
  dump_.profile.format = std::move(format);
}

void DumpBuilder::Accept() {
  if (incomplete_) lines_.FailAt(incomplete_->line, incomplete_->text);
  lines_.MarkAsUsed();
  accepted_line_ = lines_.number();
  strays_inside_ = strays_;
}

const Addresses& DumpBuilder::ReadStack(const Scanner& line) {
  Accept();
  stack_text_ = line.rest();
  AppendWrappedLines(lines_, stack_text_);
  stack_.clear();
  Scanner words(stack_text_);
  for (std::uint64_t address = 0; words.HexWord(address);) stack_.push_back(address);
  CheckDepth(stack_.size());
  if (words.rest() == "0x") {
    MarkIncomplete(accepted_line_, "the stack ends in the middle of an address");
  } else if (!words.AtEnd() && !IsEllipsis(words.rest())) {
    lines_.FailAt(accepted_line_,
                  "expected a hexadecimal address of up to 64 bits, found " + Quoted(words.Word()));
  }
  return stack_;
}

void DumpBuilder::CheckDepth(std::size_t frames) const {
  if (frames <= kDeepestStack) return;
  lines_.FailAt(accepted_line_, "the stack is deeper than the limit of " +
                                    model::FormatCount(kDeepestStack, "frame"));
}

model::Group* DumpBuilder::Add(const Addresses& stack, const Counts& counts,
                               std::uint32_t variant) {
  Accumulate(total_.in_use, counts.in_use);
  Accumulate(total_.allocated, counts.allocated);
  const auto [group, is_new] = stacks_.Find(stack, variant);
  group->in_use += counts.in_use;
  group->allocated += counts.allocated;
  if (!is_new) return nullptr;
  const std::string limit = stacks_.PassedLimit();
  if (!limit.empty()) lines_.FailAt(accepted_line_, "the dump passes the limit of " + limit);
  return group;
}

void DumpBuilder::Accumulate(model::Amount& sum, const model::Amount& amount) const {
  if (amount.bytes > kLargestTotal - sum.bytes || amount.blocks > kLargestTotal - sum.blocks) {
    lines_.FailAt(accepted_line_, "the total passes the limit of 2^63 - 1");
  }
  sum += amount;
}

void DumpBuilder::Reject(const Scanner& line, std::string_view expected) {
  const std::string cause = "expected " + std::string(expected) + ", found ";
  if (!line.RanOut()) lines_.Fail(cause + Quoted(line.rest()));
  MarkIncomplete(lines_.number(), cause + "the end of the line");
}

void DumpBuilder::MarkIncomplete(std::size_t line, std::string cause) {
  if (incomplete_) lines_.FailAt(incomplete_->line, incomplete_->text);
  incomplete_ = {line, std::move(cause)};
}

void DumpBuilder::TakeOtherLine() {
  const std::string_view text = lines_.text();
  if (IsMapTitle(text) || maps_.Add(text)) {
    Accept();
    reached_maps_ = true;
    if (maps_.size() > kMostMappings) {
      lines_.Fail("the map list passes the limit of " + model::FormatCount(kMostMappings, "line"));
    }
  } else if (!reached_maps_) {
    if (text[0] != '#') TakeStrayLine();
  } else if (!maps_.Define(text) && lines_.is_unfinished() &&
             text.find_first_not_of("0123456789abcdef-rwxps: ") == std::string_view::npos) {
    WarnAt(lines_.number(), "the file is cut short in the map list, so some frames may lack names");
  }
}

void DumpBuilder::TakeStrayLine() {
  if (IsEllipsis(lines_.text())) return;
  if (strays_++ == 0) first_stray_ = {lines_.number(), Quoted(lines_.text())};
}

void DumpBuilder::RejectSecondDump() const {
  lines_.Fail(
      "a second dump starts here; save each in a file of its own and compare them with `leakgate "
      "diff`");
}

void DumpBuilder::CheckTotal(std::uint64_t header_bytes, std::uint64_t record_bytes,
                             std::string_view advice) {
  if (header_bytes == record_bytes) return;
  const std::string totals = "the header says " + model::FormatCount(header_bytes, "byte") +
                             " and the records hold " + model::FormatCount(record_bytes);
  if (record_bytes > header_bytes) {
    Warn(totals + "; the records are used");
    return;
  }
  if (strays_inside_ > 0) {
    lines_.FailAt(first_stray_.line, "expected a record, found " + first_stray_.text +
                                         ", and bytes are missing: " + totals);
  }
  Warn(totals + ": " + model::FormatCount(header_bytes - record_bytes, "byte") + " missing. " +
       std::string(reached_maps_ && !advice.empty() ? advice
                                                    : "The file is cut short, or an excerpt."));
}

void DumpBuilder::Warn(const std::string& message) {
  dump_.profile.warnings.push_back(lines_.input().name() + ": " + message);
}

void DumpBuilder::WarnAt(std::size_t line, const std::string& message) {
  dump_.profile.warnings.push_back(lines_.input().name() + ":" + std::to_string(line) + ": " +
                                   message);
}

model::Dump DumpBuilder::Finish() {
  if (strays_inside_ > 0) {
    WarnAt(first_stray_.line, "skipped " + model::FormatCount(strays_inside_, "unknown line") +
                                  " among the records, starting with " + first_stray_.text);
  }
  if (incomplete_)
    WarnAt(incomplete_->line, "the file is cut short in its last record: " + incomplete_->text);
  dump_.mappings = maps_.Take();
  return std::move(dump_);
}

}  // namespace leakgate::formats
