#include "check/explain/source_text.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <stdexcept>

#include "formats/io/text_file.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

bool IsWordLetter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// The length of the comment or literal with which `text` starts, or 0.
std::size_t HiddenLength(std::string_view text, char previous) {
  const auto through = [text](std::string_view end, std::size_t from) {
    const std::size_t at = text.find(end, from);
    return at == std::string_view::npos ? text.size() : at + end.size();
  };
  if (model::StartsWith(text, "//")) return std::min(text.find('\n'), text.size());
  if (model::StartsWith(text, "/*")) return through("*/", 2);
  if (previous == 'R' && text.front() == '"') {
    const std::size_t open = std::min(text.find('('), text.size() - 1);
    return through(")" + std::string(text.substr(1, open - 1)) + '"', open);
  }
  // After a digit, an apostrophe separates thousands.
  if (text.front() != '"' && (text.front() != '\'' || IsWordLetter(previous))) return 0;
  std::size_t end = 1;
  while (end < text.size() && text[end] != text.front() && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

// A literal can be the very text that `contents=0` is meant to keep out of logs and reports.
std::vector<std::string> LinesOfCode(std::string_view text) {
  std::vector<std::string> lines(1);
  for (char previous = 0; !text.empty();) {
    const bool may_hide = model::Contains("/\"'", text.substr(0, 1));
    const std::size_t hidden = may_hide ? HiddenLength(text, previous) : 0;
    const std::string_view part = text.substr(0, std::max<std::size_t>(hidden, 1));
    if (hidden != 0 && part.front() == '"') {
      lines.back() += R"("...")";
    } else if (hidden == 0 || part.front() == '\'') {
      lines.back() += part;
    }
    lines.resize(lines.size() + std::count(part.begin(), part.end(), '\n'));
    previous = part.back();
    text.remove_prefix(part.size());
  }
  return lines;
}

}  // namespace

const std::vector<std::string>& SourceText::LinesOf(const model::Frame& frame) {
  namespace fs = std::filesystem;
  constexpr std::uintmax_t kLargestSource = 16 << 20;
  const auto [file, is_new] = files_.try_emplace(frame.file);
  if (!is_new) return file->second;
  try {
    if (fs::file_size(frame.file) <= kLargestSource &&
        fs::last_write_time(frame.file) <= fs::last_write_time(frame.module)) {
      file->second = LinesOfCode(formats::ReadTextFile(frame.file));
    }
  } catch (const std::runtime_error&) {
    file->second.clear();  // A failure is explained without the source, and says nothing of it.
  }
  return file->second;
}

std::vector<std::string_view> SourceText::LinesOfStatement(const model::Frame& frame) {
  constexpr std::size_t kMostLines = 5;
  if (frame.line == 0 || frame.line > LinesOf(frame).size()) return {};
  const std::vector<std::string>& lines = LinesOf(frame);
  std::vector<std::string_view> statement{model::Trim(lines[frame.line - 1])};
  while (statement.size() < std::min<std::size_t>(frame.line, kMostLines)) {
    const std::string_view before = model::Trim(lines[frame.line - 1 - statement.size()]);
    if (before.empty() || model::Contains(";{}", before.substr(before.size() - 1))) break;
    statement.insert(statement.begin(), before);
  }
  return statement;
}

std::string_view SourceText::LineOfCall(const model::Frame& frame, std::string_view callee) {
  const std::vector<std::string_view> lines = LinesOfStatement(frame);
  const auto line = std::find_if(lines.rbegin(), lines.rend(), [callee](std::string_view text) {
    return model::Contains(text, callee);
  });
  if (line != lines.rend()) return *line;
  // An implicit constructor has only its class's first line.
  const bool is_no_call =
      lines.empty() || model::StartsWithAny(lines.back(), {"struct ", "class "});
  return is_no_call ? std::string_view() : lines.back();
}

std::vector<std::string_view> SourceText::WordsOfStatement(const model::Frame& frame) {
  std::vector<std::string_view> words;
  for (std::string_view rest : LinesOfStatement(frame)) {
    while (!rest.empty()) {
      const std::size_t length =
          std::find_if_not(rest.begin(), rest.end(), IsWordLetter) - rest.begin();
      if (length != 0 && !model::StartsWith(rest.substr(length), "::"))
        words.push_back(rest.substr(0, length));
      rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
  }
  return words;
}

}  // namespace leakgate::check
