#include "formats/io/text_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <optional>
#include <system_error>

#include "formats/io/descriptor.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

constexpr std::size_t kLargestFile = std::size_t{1} << 30U;
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr char32_t kReplacementCharacter = 0xFFFD;

char32_t UnitAt(std::string_view bytes, std::size_t position, WideEncoding encoding) {
  char32_t unit = 0;
  for (std::size_t index = 0; index < encoding.width; ++index) {
    const std::size_t byte = encoding.big_endian ? index : encoding.width - 1 - index;
    unit = unit << 8U | static_cast<unsigned char>(bytes[position + byte]);
  }
  return unit;
}

void AppendUtf8(char32_t code, std::string& out) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  constexpr std::array<char32_t, 4> kLeads = {0, 0xC0, 0xE0, 0xF0};
  unsigned rest = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  out += static_cast<char>(kLeads[rest] | code >> (6 * rest));
  while (rest-- > 0) out += static_cast<char>(0x80U | (code >> (6 * rest) & 0x3FU));
}

// Files joined with `cat` keep a mark at the start of each part, so any line may have one.
void NormalizeLines(std::string& text) {
  std::size_t size = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool line_start = size == 0 || text[size - 1] == '\n';
    if (line_start && text.compare(at, kUtf8Mark.size(), kUtf8Mark) == 0) {
      at += kUtf8Mark.size() - 1;
    } else if (text[at] != '\r') {
      text[size++] = text[at];
    } else if (at + 1 == text.size() || text[at + 1] != '\n') {
      text[size++] = '\n';
    }
  }
  text.resize(size);
}

[[noreturn]] void FailToRead(const std::string& path, int error) {
  throw model::InputError(path + ": cannot read: " + std::generic_category().message(error));
}

}  // namespace

// Without a mark, wide text shows by its first two characters, which are ASCII in all our formats.
std::optional<WideEncoding> DetectWideEncoding(std::string_view bytes) {
  constexpr std::array<WideEncoding, 4> kEncodings = {
      {{4, false}, {4, true}, {2, false}, {2, true}}};
  for (const WideEncoding encoding : kEncodings) {
    const auto is_ascii = [&](std::size_t position) {
      const char32_t unit = UnitAt(bytes, position, encoding);
      return unit >= '\t' && unit < 0x7F;
    };
    if (bytes.size() >= encoding.width && UnitAt(bytes, 0, encoding) == 0xFEFF) return encoding;
    if (bytes.size() >= 2 * encoding.width && is_ascii(0) && is_ascii(encoding.width)) {
      return encoding;
    }
  }
  return std::nullopt;
}

std::string ToUtf8(std::string_view bytes, WideEncoding encoding) {
  std::string out;
  out.reserve(bytes.size() / encoding.width);
  for (std::size_t at = 0; at + encoding.width <= bytes.size(); at += encoding.width) {
    char32_t code = UnitAt(bytes, at, encoding);
    if (encoding.width == 2 && code >= 0xD800 && code < 0xDC00 && at + 4 <= bytes.size()) {
      const char32_t low = UnitAt(bytes, at + 2, encoding);
      if (low >= 0xDC00 && low < 0xE000) {
        code = 0x10000 + ((code - 0xD800) << 10U) + (low - 0xDC00);
        at += 2;
      }
    }
    const bool valid = code < 0xD800 || (code >= 0xE000 && code <= 0x10FFFF);
    AppendUtf8(valid ? code : kReplacementCharacter, out);
  }
  return out;
}

std::string ReadFileBytes(const std::string& path) {
  const Descriptor file(path, O_RDONLY);
  if (!file.is_open()) FailToRead(path, errno);
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (true) {
    const ssize_t count = read(file.get(), buffer.data(), buffer.size());
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) FailToRead(path, errno);
    if (count > 0) bytes.append(buffer.data(), count);
    if (bytes.size() > kLargestFile) throw model::InputError(path + ": is larger than 1 GiB");
  }
}

std::string NormalizeText(std::string bytes) {
  if (const auto encoding = DetectWideEncoding(bytes)) bytes = ToUtf8(bytes, *encoding);
  if (model::Contains(bytes, "\r") || model::Contains(bytes, kUtf8Mark)) NormalizeLines(bytes);
  return bytes;
}

}  // namespace leakgate::formats
