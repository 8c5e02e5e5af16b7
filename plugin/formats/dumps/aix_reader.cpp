// Allocation #<ordinal>: 0x<block>
//     Allocation size: 0x<bytes>
//     Allocation traceback:
//     0x<address>  <function, or ??>

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "formats/dumps/dump_builder.hpp"
#include "formats/dumps/readers.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

constexpr std::string_view kTitle = "Current allocation report:";
constexpr const char* kNoSize = "the allocation has no 'Allocation size:' line";

bool IsAllocator(std::string_view name) {
  return name == "malloc" || name == "calloc" || name == "realloc";
}

class AixReader {
 public:
  AixReader(LineReader& lines, const ReadOptions& options)
      : lines_(lines), options_(options), builder_(lines, "aix") {}

  model::Dump Read() {
    while (lines_.Next()) ReadLine();
    if (record_line_ != 0 && size_ && !builder_.has_incomplete() && LacksEndOfTraceback()) {
      builder_.MarkIncomplete(record_line_, "its traceback stops early");
    }
    CloseRecord();
    if (stated_records_ > records_) {
      builder_.Warn("the report counts " + model::FormatCount(stated_records_, "allocation") +
                    " and lists " + model::FormatCount(records_) + ": " +
                    model::FormatCount(stated_records_ - records_) + " missing");
    }
    if (reversed_line_ != 0) {
      builder_.WarnAt(
          reversed_line_,
          "the allocator is the last frame, not the first, so callers and callees may be swapped");
    }
    if (options_.skip_first > 0) {
      builder_.dump().profile.notes.push_back(
          "--skip-first left out " + model::FormatAmount(model::Kind::kLive, skipped_) + ".");
    }
    builder_.dump().has_return_addresses = false;  // There is no map list to look them up in.
    return builder_.Finish();
  }

 private:
  void ReadLine() {
    Scanner line(lines_.text());
    std::uint64_t count = 0;
    if (record_line_ != 0 && model::StartsWith(line.rest(), "0x")) {
      ReadFrame(line);
    } else if (line.Take("Allocation #")) {
      OpenRecord(line);
    } else if (line.Take("Allocation size:")) {
      ReadSize(line);
    } else if (line.Take("Allocation traceback:") || line.Take(kTitle)) {
      builder_.Accept();
    } else if (line.Take("Total allocations:") && line.Decimal(count)) {
      CloseRecord();
      builder_.Accept();
      stated_records_ += count;
    } else if (lines_.is_unfinished() && model::StartsWith("Allocation #", lines_.text()) &&
               size_ && !stack_.empty()) {
      CloseRecord();
      builder_.MarkIncomplete(lines_.number(), kNoSize);
    } else {
      builder_.TakeStrayLine();
    }
  }

  void OpenRecord(Scanner& line) {
    CloseRecord();
    builder_.Accept();
    if (!line.Decimal(ordinal_)) {
      builder_.Reject(line, "the allocation's ordinal");
      return;
    }
    record_line_ = lines_.number();
    if (ordinal_ == 0) first_ordinal_ = 0;
  }

  void ReadSize(Scanner& line) {
    if (record_line_ == 0 || size_) lines_.Fail("a size without an 'Allocation #' line before it");
    builder_.Accept();
    std::uint64_t size = 0;
    if (!line.HexWord(size)) {
      builder_.Reject(line, "a hexadecimal size of up to 64 bits");
    } else if (!lines_.is_unfinished()) {  // A cut line may have lost digits.
      size_ = size;
    }
  }

  void ReadFrame(Scanner& line) {
    std::uint64_t address = 0;
    if (!line.HexWord(address)) {
      builder_.Reject(line, "a hexadecimal address of up to 64 bits");
      return;
    }
    builder_.Accept();
    stack_.push_back(address);
    builder_.CheckDepth(stack_.size());
    std::string_view name = line.rest();
    if (name.empty() && lines_.is_unfinished())
      builder_.MarkIncomplete(record_line_, "its traceback stops early");
    if (name.find_first_not_of('?') == std::string_view::npos) name = {};
    if (model::StartsWith(name, ".")) name.remove_prefix(1);  // Marks a function's entry point.
    names_.append(name) += '\n';
  }

  void CloseRecord() {
    if (record_line_ == 0) return;
    if (size_) {
      AddRecord();
    } else if (!builder_.has_incomplete()) {
      builder_.MarkIncomplete(record_line_, kNoSize);
    }
    record_line_ = 0;
    size_.reset();
    stack_.clear();
    names_.clear();
  }

  void AddRecord() {
    ++records_;
    const model::Amount amount{*size_, 1};
    if (ordinal_ - first_ordinal_ < options_.skip_first) {
      builder_.Accumulate(skipped_, amount);
      return;
    }
    // Reports of several processes can share a file, and an address then has several meanings.
    const auto variant =
        variants_.try_emplace(names_, static_cast<std::uint32_t>(variants_.size())).first;
    model::Group* group = builder_.Add(stack_, {amount, {}}, variant->second);
    if (group == nullptr || stack_.empty()) return;

    const std::vector<std::string_view> names = model::Split(names_, '\n');
    for (std::size_t depth = 0; depth < stack_.size(); ++depth) {
      builder_.stacks().Describe(*group, depth, {0, std::string(names[depth]), {}, 0});
    }
    if (reversed_line_ == 0 && stack_.size() > 1 && IsAllocator(names[stack_.size() - 1]) &&
        !model::Contains(names[0], "alloc")) {
      reversed_line_ = record_line_;
    }
  }

  // A report has no end mark. It looks cut if its last traceback is a prefix of an earlier one.
  bool LacksEndOfTraceback() {
    const model::Dump& dump = builder_.dump();
    if (variants_.count(names_) != 0) return false;
    const std::string_view names = std::string_view(names_).substr(0, names_.size() - 1);
    const auto starts_with_stack = [&](const model::Group& group) {
      return group.frames.size() >= stack_.size() &&
             std::equal(stack_.begin(), stack_.end(), group.frames.begin(),
                        [&](std::uint64_t address, std::uint32_t frame) {
                          return dump.locations[frame].address == address;
                        });
    };
    return stack_.empty() ||
           (std::any_of(variants_.begin(), variants_.end(),
                        [&](const auto& other) { return model::StartsWith(other.first, names); }) &&
            std::any_of(dump.profile.groups.begin(), dump.profile.groups.end(), starts_with_stack));
  }

  LineReader& lines_;
  const ReadOptions& options_;
  DumpBuilder builder_;
  std::unordered_map<std::string, std::uint32_t> variants_;  // By `names_`.
  std::uint64_t first_ordinal_ = 1;
  std::uint64_t records_ = 0;
  std::uint64_t stated_records_ = 0;
  model::Amount skipped_;
  std::size_t reversed_line_ = 0;

  std::size_t record_line_ = 0;  // 0 between records.
  std::uint64_t ordinal_ = 0;
  std::optional<std::uint64_t> size_;
  Addresses stack_;
  std::string names_;  // One a line.
};

}  // namespace

bool OpensAixReport(std::string_view line) {
  Scanner words(line);
  return words.Take(kTitle) ||
         (words.Take("Allocation #") && words.SkipDigits() && words.Take(": 0x"));
}

model::Dump ReadAixReport(LineReader& lines, const ReadOptions& options) {
  return AixReader(lines, options).Read();
}

}  // namespace leakgate::formats
