#pragma once

#include <cstddef>
#include <string>
#include <utility>

namespace leakgate::formats {

// Turns text as editors and shells save it into UTF-8 with LF line ends, a piece at a time. Takes
// UTF-8, UTF-16 and UTF-32, with or without byte order marks, and CRLF or CR line ends.
class TextDecoder {
 public:
  // Unless `is_last`, an unfinished character or line end is held back for the next call.
  std::string Decode(std::string piece, bool is_last);

 private:
  bool has_started_ = false;
  const char* wide_encoding_ = nullptr;  // iconv's name for it. Null for UTF-8.
  std::string held_bytes_;
  std::size_t held_carriage_returns_ = 0;
};

inline std::string NormalizeText(std::string bytes) {
  return TextDecoder().Decode(std::move(bytes), true);
}

// Throws model::InputError for the errno value `error`.
[[noreturn]] void FailToRead(const std::string& path, int error);

// Throws model::InputError naming the file and the cause.
std::string ReadFileBytes(const std::string& path);

inline std::string ReadTextFile(const std::string& path) {
  return NormalizeText(ReadFileBytes(path));
}

}  // namespace leakgate::formats
