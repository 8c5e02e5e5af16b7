#include "formats/dumps/line_reader.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "formats/dumps/limits.hpp"
#include "formats/dumps/scanner.hpp"
#include "formats/io/printable.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

constexpr char kEscape = '\x1b';
constexpr std::string_view kPadding("\0\x1a", 2);  // NUL, and the end-of-file mark of DOS.

// What web pages and editors put in place of a space or a quote, or add unseen.
constexpr std::array<std::pair<std::string_view, std::string_view>, 13> kLookalikes = {{
    {"\u00a0", " "},
    {"\u2002", " "},
    {"\u2003", " "},
    {"\u2007", " "},
    {"\u2009", " "},
    {"\u202f", " "},
    {"\u3000", " "},
    {"\u201c", "\""},
    {"\u201d", "\""},
    {"\u200b", ""},
    {"\u200e", ""},
    {"\u2060", ""},
    {"\ufeff", ""},
}};

bool IsPlain(std::string_view text) {
  unsigned char seen = 0;
  for (const char c : text) seen |= static_cast<unsigned char>(c);
  return seen < 0x80 && text.find(kEscape) == std::string_view::npos &&
         text.find(kPadding[0]) == std::string_view::npos &&
         text.find(kPadding[1]) == std::string_view::npos;
}

std::size_t ColourCodeSize(std::string_view text) {
  if (!model::StartsWith(text, "\x1b[")) return 0;
  return std::min(text.find_first_not_of("0123456789;?", 2), text.size() - 1) + 1;
}

void Clean(std::string_view text, std::string& out) {
  out.clear();
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    std::size_t used = ColourCodeSize(text);
    for (const auto& [odd, plain] : kLookalikes) {
      if (byte < 0x80 || used > 0) break;
      if (!model::StartsWith(text, odd)) continue;
      out += plain;
      used = odd.size();
    }
    if (used == 0 && kPadding.find(text[0]) == std::string_view::npos) {
      const bool is_latin1_space =
          byte == 0xA0 && (out.empty() || static_cast<unsigned char>(out.back()) < 0x80);
      out += is_latin1_space ? ' ' : text[0];
    }
    text.remove_prefix(std::max<std::size_t>(used, 1));
  }
}

// In `prefix`, any number matches any other, as in a time stamp, and blanks do not count.
std::string_view WithoutPrefix(std::string_view line, std::string_view prefix) {
  Scanner rest(line);
  for (Scanner shape(prefix); !shape.AtEnd();) {
    if (shape.SkipDigits()) {
      if (!rest.SkipDigits()) return line;
    } else {
      const std::string_view letter = shape.rest().substr(0, 1);
      if (!rest.Take(letter)) return line;
      shape.Take(letter);
    }
  }
  return rest.rest();
}

}  // namespace

bool LineReader::Next() {
  if (std::exchange(put_back_, false)) return true;
  while (NextPhysicalLine()) {
    stray_bytes_ += text_.size() + 1;
    if (stray_bytes_ > kLongestStrayText) {
      Fail("over " + std::to_string(kLongestStrayText >> 20U) +
           " MiB of text that is no heap dump, which is the limit");
    }
    if (text_.empty()) continue;
    if (!buffer_is_plain_ && !IsPlain(text_)) {
      Clean(text_, cleaned_);
      text_ = cleaned_;
    }
    if (!prefix_.empty()) text_ = WithoutPrefix(text_, prefix_);
    text_ = model::Trim(text_);
    if (!text_.empty()) return true;
  }
  return false;
}

bool LineReader::NextPhysicalLine() {
  std::size_t end = buffer_.find('\n', position_);
  while (end == std::string::npos && buffer_.size() - position_ <= kLongestLine) {
    buffer_.erase(0, std::exchange(position_, 0));
    const std::size_t searched = buffer_.size();
    if (!input_.ReadMore(buffer_)) break;
    buffer_is_plain_ = IsPlain(buffer_);
    end = buffer_.find('\n', searched);
  }
  text_ = {};
  if (position_ == buffer_.size()) return false;
  ++number_;
  unfinished_ = end == std::string::npos;
  text_ = std::string_view(buffer_).substr(position_, end - position_);
  position_ = unfinished_ ? buffer_.size() : end + 1;
  if (text_.size() > kLongestLine) {
    Fail("the line is longer than the limit of " + std::to_string(kLongestLine >> 20U) + " MiB");
  }
  return true;
}

void LineReader::AdoptPrefix(std::size_t size) {
  prefix_ = text_.substr(0, size);
  text_.remove_prefix(size);
}

void LineReader::FailAt(std::size_t line, const std::string& cause) const {
  throw model::InputError(input_.name(), line, cause);
}

std::string Quoted(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  return "'" + Printable(text.substr(0, kLongest)) + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace leakgate::formats
