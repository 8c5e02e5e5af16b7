#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "formats/io/text_file.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace leakgate::formats {

// A file or a pipe, plain or gzipped, in any Unicode encoding and with any line ends, read once
// from start to end as UTF-8 with LF. Failures throw model::InputError.
class TextStream {
 public:
  // `-` is standard input.
  explicit TextStream(const std::string& path);

  // For messages.
  [[nodiscard]] const std::string& name() const { return name_; }

  // The first 64 KiB or so, to tell formats apart. It consumes nothing.
  [[nodiscard]] std::string_view head() const { return head_; }

  // Appends the next piece to `text`. False at the end.
  bool ReadMore(std::string& text);

  // All the text at once. Throws if it has more than `limit` bytes, or is cut short.
  std::string ReadAll(std::uint64_t limit);

  // As ReadMore with no decoding, for a binary file. Use only one of the two.
  bool ReadMoreBytes(std::string& bytes);

  // Whether the compressed data stopped short. Known once the end is reached.
  [[nodiscard]] bool was_cut() const { return was_cut_; }

 private:
  bool Decode(std::string bytes, std::string& text);
  std::string ReadPiece();

  std::string name_;
  bool is_standard_input_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  TextDecoder decoder_;
  std::string first_piece_;
  std::string head_;
  bool head_is_read_ = false;
  bool was_cut_ = false;
  std::uint64_t size_ = 0;
};

}  // namespace leakgate::formats
