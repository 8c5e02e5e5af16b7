#include "formats/views/json_stream.hpp"

#include <ostream>

#include "formats/io/printable.hpp"

namespace leakgate::formats {

JsonStream& JsonStream::Begin(char opener, char closer, Layout layout) {
  Separate();
  pending_ += opener;
  const bool inside_one_line = !open_.empty() && open_.back().layout == kOneLine;
  open_.push_back({closer, inside_one_line ? kOneLine : layout});
  return *this;
}

JsonStream& JsonStream::End() {
  const Container container = open_.back();
  open_.pop_back();
  if (container.layout == kIndented && !container.empty) BreakLine();
  pending_ += container.closer;
  if (open_.empty() && container.layout == kIndented) pending_ += '\n';
  constexpr std::size_t kBatch = 1U << 16U;
  if (open_.empty() || pending_.size() > kBatch) Flush();
  return *this;
}

JsonStream& JsonStream::Key(std::string_view key) {
  String(key);
  pending_ += ": ";
  after_key_ = true;
  return *this;
}

JsonStream& JsonStream::Literal(std::string_view json) {
  Separate();
  pending_ += json;
  return *this;
}

JsonStream& JsonStream::String(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  Separate();
  pending_ += '"';
  for (const char letter : ValidUtf8(text)) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') {
      pending_ += {'\\', letter};
    } else if (letter == '\n') {
      pending_ += "\\n";
    } else if (code < 0x20 || code == 0x7F || letter == '<') {
      pending_ += {'\\', 'u', '0', '0', kDigits[code >> 4U], kDigits[code & 0xFU]};
    } else {
      pending_ += letter;
    }
  }
  pending_ += '"';
  return *this;
}

void JsonStream::Separate() {
  if (!after_key_ && !open_.empty()) {
    Container& container = open_.back();
    if (!container.empty) pending_ += container.layout == kOneLine ? ", " : ",";
    if (container.layout == kIndented) BreakLine();
    container.empty = false;
  }
  after_key_ = false;
}

void JsonStream::BreakLine() {
  pending_ += '\n';
  pending_.append(2 * open_.size(), ' ');
}

void JsonStream::Flush() {
  out_ << pending_;
  pending_.clear();
}

}  // namespace leakgate::formats
