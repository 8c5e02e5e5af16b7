#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/dumps/text_stream.hpp"

namespace leakgate::formats {

// The lines of a dump, less what pasting adds: indentation, blank lines, colour codes, odd spaces
// and a logger's prefix.
class LineReader {
 public:
  explicit LineReader(TextStream& input) : input_(input) {}

  // False at the end. The text of the line before becomes invalid.
  bool Next();
  // Makes Next stay on this line, once.
  void PutBack() { put_back_ = true; }

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  // Whether the input ended in the middle of this line, or at least without a line end.
  [[nodiscard]] bool is_unfinished() const { return unfinished_; }
  [[nodiscard]] const TextStream& input() const { return input_; }

  // Takes this line's first `size` characters for a prefix such as a time stamp or `> `, and drops
  // what has the same shape from every line from here on.
  void AdoptPrefix(std::size_t size);

  // Says that this line belongs to the dump. Too much text in a row that does not is an error.
  void MarkAsUsed() { stray_bytes_ = 0; }

  [[noreturn]] void Fail(const std::string& cause) const { FailAt(number_, cause); }
  [[noreturn]] void FailAt(std::size_t line, const std::string& cause) const;

 private:
  bool NextPhysicalLine();

  TextStream& input_;
  std::string buffer_;
  std::size_t position_ = 0;
  bool buffer_is_plain_ = true;
  std::string cleaned_;
  std::string prefix_;
  std::string_view text_;
  std::size_t number_ = 0;
  std::uint64_t stray_bytes_ = 0;
  bool unfinished_ = false;
  bool put_back_ = false;
};

// `text` between quotes for a message, shortened if need be.
std::string Quoted(std::string_view text);

}  // namespace leakgate::formats
