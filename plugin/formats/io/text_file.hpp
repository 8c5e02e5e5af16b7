#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace leakgate::formats {

// UTF-16 or UTF-32.
struct WideEncoding {
  std::size_t width;
  bool big_endian;
};

std::optional<WideEncoding> DetectWideEncoding(std::string_view bytes);
std::string ToUtf8(std::string_view bytes, WideEncoding encoding);

// The file's bytes. Throws model::InputError naming the file and the cause.
std::string ReadFileBytes(const std::string& path);

// Text as editors and shells save it, turned into UTF-8 with LF line ends: drops byte order marks,
// converts UTF-16 and UTF-32 of either byte order, and turns CRLF and CR into LF.
std::string NormalizeText(std::string bytes);

inline std::string ReadTextFile(const std::string& path) {
  return NormalizeText(ReadFileBytes(path));
}

}  // namespace leakgate::formats
