#include "formats/inputs/suppression_reader.hpp"

#include <algorithm>
#include <charconv>

#include "formats/io/printable.hpp"
#include "formats/io/text_file.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

using model::StartsWith;
using model::SuppressionRule;
using model::ValgrindFrame;
using model::ValgrindPattern;

struct Line {
  std::size_t number;
  std::string_view text;
};

// Both syntaxes trim each line, and skip blank lines and whole-line comments.
std::vector<Line> MeaningfulLines(std::string_view text) {
  std::vector<Line> lines;
  std::size_t number = 0;
  for (const std::string_view raw : model::Split(text, '\n')) {
    const std::string_view line = model::Trim(raw);
    ++number;
    if (!line.empty() && line.front() != '#') lines.push_back({number, line});
  }
  return lines;
}

bool IsOtherMemcheckKind(std::string_view kind) {
  const std::string_view size = model::WithoutPrefix(kind, {"Addr", "Value"});
  return model::IsAnyOf(kind, {"Param", "CoreMem", "Cond", "Jump", "Free", "Overlap", "Mempool",
                               "User", "FishyValue", "ReallocZero", "BadAlign", "BadSize",
                               "SizeMismatch", "AlignMismatch", "Value0"}) ||
         (size != kind && model::IsAnyOf(size, {"1", "2", "4", "8", "16", "32"}));
}

class Parser {
 public:
  Parser(std::string_view text, std::string file)
      : lines_(MeaningfulLines(text)), file_(std::move(file)) {}

  std::vector<SuppressionRule> Parse() {
    while (next_ < lines_.size()) {
      const Line line = lines_[next_++];
      if (model::IsAnyOf(line.text, {"leak:", "leak:^"})) {
        Reject(line, "a pattern after 'leak:', since an empty one would suppress every leak");
      } else if (StartsWith(line.text, "leak:")) {
        rules_.push_back({file_, line.number, std::string(line.text),
                          model::LsanPattern{std::string(line.text.substr(5))}});
      } else if (line.text == "{") {
        ParseValgrindEntry(line);
      } else {
        Reject(line, "'leak:PATTERN', or '{' to open a Valgrind entry");
      }
    }
    return std::move(rules_);
  }

 private:
  [[noreturn]] void Reject(const Line& line, const std::string& expected) const {
    throw model::InputError(
        file_, line.number,
        "expected " + expected + ", but found '" + Printable(line.text.substr(0, 80)) + "'");
  }

  // The entry's lines, with its closing brace as the last.
  std::vector<Line> TakeEntry(const Line& opening) {
    std::vector<Line> entry;
    while (next_ < lines_.size() && lines_[next_].text != "{") {
      entry.push_back(lines_[next_++]);
      if (entry.back().text == "}") return entry;
    }
    throw model::InputError(file_, opening.number, "this entry has no closing '}'");
  }

  void ParseValgrindEntry(const Line& opening) {
    const std::vector<Line> entry = TakeEntry(opening);
    if (entry.size() < 3)
      Reject(entry.back(), "a name, a line such as 'Memcheck:Leak', and frames");
    if (!IsLeakEntry(entry[1])) return;

    ValgrindPattern pattern;
    std::size_t index = 2;
    if (StartsWith(entry[index].text, "match-leak-kinds:")) ParseLeakKinds(entry[index++], pattern);
    for (; index + 1 < entry.size(); ++index) pattern.frames.push_back(ParseFrame(entry[index]));
    if (std::all_of(pattern.frames.begin(), pattern.frames.end(), [](const ValgrindFrame& frame) {
          return frame.field == ValgrindFrame::Field::kAnyFrames;
        })) {
      Reject(entry.back(), "at least one 'fun:', 'obj:' or 'src:' line");
    }
    // Valgrind drops the lines beyond --num-callers, and this is its default.
    constexpr std::size_t kMostFrames = 12;
    if (pattern.frames.size() > kMostFrames) pattern.frames.resize(kMostFrames);
    rules_.push_back({file_, opening.number, std::string(entry[0].text), std::move(pattern)});
  }

  [[nodiscard]] bool IsLeakEntry(const Line& line) const {
    const std::size_t colon = line.text.find(':');
    const std::string_view tools = line.text.substr(0, colon);
    if (colon == std::string_view::npos ||
        model::IsAnyOf(tools, {"fun", "obj", "src", "match-leak-kinds"})) {
      Reject(line, "a tool and a kind, such as 'Memcheck:Leak', after the entry's name");
    }
    const std::vector<std::string_view> names = model::Split(tools, ',');
    if (std::find(names.begin(), names.end(), "Memcheck") == names.end()) return false;
    const std::string_view kind = line.text.substr(colon + 1);
    if (kind != "Leak" && !IsOtherMemcheckKind(kind))
      Reject(line, "a kind that Memcheck knows, such as 'Leak'");
    return kind == "Leak";
  }

  void ParseLeakKinds(const Line& line, ValgrindPattern& pattern) const {
    const std::string_view list = model::Trim(line.text.substr(line.text.find(':') + 1));
    if (list == "all") return;
    pattern.definite = pattern.indirect = pattern.reachable = false;
    if (list == "none") return;
    for (const std::string_view piece : model::Split(list, ',')) {
      const std::string_view kind = model::Trim(piece);
      if (!model::IsAnyOf(kind, {"definite", "indirect", "possible", "reachable"})) {
        Reject(line, "'all', 'none', or a list of definite, indirect, possible and reachable");
      }
      pattern.definite = pattern.definite || kind == "definite";
      pattern.indirect = pattern.indirect || kind == "indirect";
      // Valgrind calls a block that only interior pointers hold possibly lost. We call it
      // reachable.
      pattern.reachable = pattern.reachable || kind == "reachable" || kind == "possible";
    }
  }

  [[nodiscard]] ValgrindFrame ParseFrame(const Line& line) const {
    if (line.text == "...") return {};
    if (!model::StartsWithAny(line.text, {"fun:", "obj:", "src:"})) {
      Reject(line, "'fun:', 'obj:', 'src:', '...' or '}'");
    }
    const std::string_view pattern = line.text.substr(4);
    if (StartsWith(line.text, "fun:"))
      return {ValgrindFrame::Field::kFunction, std::string(pattern)};
    if (StartsWith(line.text, "obj:")) return {ValgrindFrame::Field::kObject, std::string(pattern)};

    const std::size_t colon = pattern.find(':');
    ValgrindFrame frame{ValgrindFrame::Field::kSource, std::string(pattern.substr(0, colon))};
    if (colon != std::string_view::npos) {
      const char* const end = pattern.data() + pattern.size();
      const auto parsed = std::from_chars(pattern.data() + colon + 1, end, frame.line);
      if (parsed.ec != std::errc() || parsed.ptr != end)
        Reject(line, "'src:FILE' or 'src:FILE:LINE'");
    }
    return frame;
  }

  std::vector<Line> lines_;
  std::string file_;
  std::size_t next_ = 0;
  std::vector<SuppressionRule> rules_;
};

}  // namespace

std::vector<SuppressionRule> ReadSuppressions(const std::string& path) {
  return NamingFile(
      path, [&] { return ParseSuppressions(ReadFileBytes(path, kLargestSuppressions), path); });
}

std::vector<SuppressionRule> ParseSuppressions(std::string_view text,
                                               const std::string& file_name) {
  const std::string normalized = NormalizeText(std::string(text));
  return Parser(normalized, file_name).Parse();
}

}  // namespace leakgate::formats
