#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <utility>

#include "model/values/input_error.hpp"

namespace leakgate::formats {

// In bytes, uncompressed. Beyond these a file is refused. docs/command.md lists them for users.
constexpr std::uint64_t kLargestReport = std::uint64_t{1} << 30U;
constexpr std::uint64_t kLargestBaseline = std::uint64_t{128} << 20U;
constexpr std::uint64_t kLargestSuppressions = std::uint64_t{16} << 20U;

// Turns text as editors and shells save it into UTF-8 with LF line ends, a piece at a time. Takes
// UTF-8, or UTF-16 or UTF-32 with a byte order mark, and CRLF or CR line ends.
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

// Throws model::InputError if `size` is over `limit`.
void CheckSize(const std::string& path, std::uint64_t size, std::uint64_t limit);

// Calls `read`. If that runs out of memory, throws model::InputError, so that the user learns why.
template <typename Read>
auto NamingFile(const std::string& path, Read read) {
  try {
    return read();
  } catch (const std::bad_alloc&) {
    throw model::InputError(path + ": is too large to read: out of memory");
  }
}

// Throws model::InputError naming the file and the cause.
std::string ReadFileBytes(const std::string& path, std::uint64_t limit = kLargestReport);

inline std::string ReadTextFile(const std::string& path) {
  return NormalizeText(ReadFileBytes(path));
}

}  // namespace leakgate::formats
