// `jcmd PID VM.native_memory summary` lists categories, and `detail` adds their call sites:
// Total: reserved=1504591KB, committed=73295KB
// -    Symbol (reserved=1130KB, committed=1130KB)
//             (malloc=770KB #46)
// Details:
// [0x00007ff9c750470b] StringTable::create_table()+0x14b
//             (malloc=512KB type=Symbol #1)

#include <algorithm>
#include <map>
#include <utility>

#include "formats/dumps/dump_builder.hpp"
#include "formats/dumps/readers.hpp"
#include "model/profiles/named_stacks.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

// Empty if `key` is not there.
std::string_view After(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + key.size());
}

std::uint64_t BlocksIn(std::string_view text) {
  std::uint64_t blocks = 0;
  return Scanner(After(text.substr(0, text.find(')')), "#")).Decimal(blocks) ? blocks : 0;
}

// A call site's, in the summary's words. Old JDKs name none.
std::string_view CategoryOfSite(std::string_view text) {
  for (const std::string_view key : {"type=", "Type=", "tag=", "Tag="}) {
    const std::string_view rest = After(text, key);
    const std::string_view name = model::Trim(rest.substr(0, rest.find_first_of("#)+")));
    if (!name.empty()) return name == "Thread Stack" ? "Thread" : name;
  }
  return {};
}

class NmtReader {
 public:
  explicit NmtReader(LineReader& lines) : lines_(lines), builder_(lines, "nmt") {}

  model::Dump Read() {
    while (lines_.Next()) ReadLine(lines_.text());
    for (const auto& [name, rest] : categories_) stacks_.Add({Named(name)}, rest);
    if (!total_) lines_.Fail("the 'Total:' line of Native Memory Tracking is missing");
    // Each category is rounded, and those below one unit are left out.
    constexpr std::uint64_t kMostCategories = 32;
    if (*total_ > sum_.bytes && (*total_ - sum_.bytes) / unit_ > kMostCategories)
      builder_.CheckTotal(*total_, sum_.bytes);
    if (unit_ >= std::uint64_t{1} << 30)
      builder_.Warn("every size is rounded to whole gigabytes; leave `scale=` out of the command");
    if (!site_.empty()) builder_.Warn("the file is cut short in a call site");
    model::Profile& profile = builder_.dump().profile;
    profile.contents = model::Contents::kJvmMemory;
    profile.notes.emplace_back(
        "These are the bytes that the JVM itself has committed. Direct buffers count as Other, or "
        "as Internal on JDK 8. What a JNI library allocates is not tracked.");
    return builder_.Finish();
  }

 private:
  enum class Section : std::uint8_t { kSummary, kMap, kSites };

  void ReadLine(std::string_view text) {
    if (Scanner(text).Take("Total: reserved=")) {
      if (total_) builder_.RejectSecondDump();
      total_ = Size(text, "committed=");
    } else if (text == "Virtual memory map:" || text == "Details:") {
      section_ = text == "Details:" ? Section::kSites : Section::kMap;
    } else if (section_ == Section::kMap) {
      lines_.MarkAsUsed();  // The call sites have the same mappings.
    } else if (model::StartsWith(text, "[0x")) {
      ReadFrame(text);
    } else if (text[0] == '-' && model::Contains(text, "(reserved=")) {
      ReadCategory(text);
    } else if (text[0] == '(' && !site_.empty()) {
      ReadSite(text);
    } else if (model::StartsWith(text, "(malloc=") && category_ != nullptr &&
               section_ == Section::kSummary) {
      const model::Amount blocks{0, BlocksIn(text)};
      builder_.Accumulate(sum_, blocks);
      *category_ += blocks;
    } else if (!model::StartsWithAny(text, {"(", ": (", "malloc:", "mmap:"})) {
      builder_.TakeStrayLine();
    }
  }

  // Accepts the line, unless the size is not whole.
  std::optional<std::uint64_t> Size(std::string_view text, std::string_view key) {
    const std::string_view rest = After(text, key);
    const std::size_t end = rest.find_first_of(" ,)");
    const std::optional<std::uint64_t> bytes = model::ParseByteSize(rest.substr(0, end));
    if (end == std::string_view::npos && lines_.is_unfinished()) {
      builder_.MarkIncomplete(lines_.number(), "expected a size, found the end of the line");
      return std::nullopt;
    }
    if (!bytes)
      lines_.Fail("expected a size after '" + std::string(key) + "', found " + Quoted(rest));
    builder_.Accept();
    const std::string_view unit = rest.substr(0, end);
    unit_ =
        model::ParseByteSize("1" + std::string(unit.substr(unit.find_last_of("0123456789") + 1)))
            .value_or(1);
    return bytes;
  }

  void ReadCategory(std::string_view text) {
    const std::optional<std::uint64_t> bytes = Size(text, "committed=");
    if (!bytes) return;
    builder_.Accumulate(sum_, {*bytes, 0});
    category_ = &categories_[std::string(model::Trim(text.substr(1, text.find("(reserved=") - 1)))];
    category_->bytes += *bytes;
  }

  void ReadFrame(std::string_view text) {
    builder_.Accept();
    Scanner line(text.substr(1));
    model::Frame frame;
    if (!line.Hex(frame.offset) || !line.Take("]")) {
      builder_.Reject(line, "an address in brackets");
      return;
    }
    const std::size_t name_end = line.rest().rfind("+0x");
    frame.function = line.rest().substr(0, name_end);
    if (!frame.function.empty()) frame.offset = 0;
    site_.push_back(stacks_.Intern(frame));
    builder_.CheckDepth(site_.size());
  }

  // A call site takes its bytes out of its category, so that the total stays the summary's.
  void ReadSite(std::string_view text) {
    std::vector<std::uint32_t> stack = std::exchange(site_, {});
    const auto bytes = Size(text, model::Contains(text, "malloc=") ? "malloc=" : "committed=");
    const auto category = categories_.find(std::string(CategoryOfSite(text)));
    // The summary counts an arena's chunks under the category that uses the arena.
    if (!bytes || category == categories_.end() || category->first == "Arena Chunk") return;
    // A stripped JVM gives only addresses, which say less than the category.
    const std::vector<model::Frame>& frames = builder_.dump().profile.frames;
    if (std::all_of(stack.begin(), stack.end(),
                    [&](std::uint32_t frame) { return frames[frame].function.empty(); })) {
      return;
    }
    model::Amount& rest = category->second;
    const model::Amount amount{std::min(*bytes, rest.bytes), std::min(BlocksIn(text), rest.blocks)};
    rest.bytes -= amount.bytes;
    rest.blocks -= amount.blocks;
    stack.push_back(Named(category->first));
    stacks_.Add(stack, amount);
  }

  std::uint32_t Named(const std::string& category) {
    model::Frame frame;
    frame.function = category;
    return stacks_.Intern(frame);
  }

  LineReader& lines_;
  DumpBuilder builder_;
  model::NamedStacks stacks_{builder_.dump().profile};
  Section section_ = Section::kSummary;
  std::optional<std::uint64_t> total_;
  std::uint64_t unit_ = 1;
  model::Amount sum_;
  std::map<std::string, model::Amount> categories_;  // What no call site has taken.
  model::Amount* category_ = nullptr;
  std::vector<std::uint32_t> site_;
};

}  // namespace

bool OpensNativeMemoryTracking(std::string_view line) {
  return Scanner(line).Take("Total: reserved=");
}

model::Dump ReadNativeMemoryTracking(LineReader& lines, const ReadOptions& /*options*/) {
  return NmtReader(lines).Read();
}

}  // namespace leakgate::formats
