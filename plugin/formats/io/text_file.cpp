#include "formats/io/text_file.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>

#include "formats/io/descriptor.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

constexpr std::size_t kLargestFile = std::size_t{1} << 30U;
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kReplacementCharacter = "\uFFFD";

// By the byte order mark or, without one, by the zero bytes around the first characters, which are
// ASCII in all our formats.
const char* WideEncodingOf(std::string_view bytes) {
  std::string start(bytes.substr(0, 4));
  for (char& byte : start) {
    if (byte == '\0') {
      byte = '_';
    } else if (byte >= '\t' && byte < '\x7F') {
      byte = 'x';
    }
  }
  if (model::StartsWithAny(start, {"\xFF\xFE__", "x___"})) return "UTF-32LE";
  if (model::StartsWithAny(start, {"__\xFE\xFF", "___x"})) return "UTF-32BE";
  if (model::StartsWithAny(start, {"\xFF\xFE", "x_x_"})) return "UTF-16LE";
  return model::StartsWithAny(start, {"\xFE\xFF", "_x_x"}) ? "UTF-16BE" : nullptr;
}

// Leaves an unfinished last character in `bytes`. An invalid one becomes U+FFFD.
std::string ConvertToUtf8(std::string& bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw std::system_error(errno, std::generic_category(), std::string("cannot read ") + encoding);
  }
  const std::size_t unit = model::Contains(encoding, "16") ? 2 : 4;
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  while (iconv(converter, &from, &left, &to, &room) == SIZE_MAX && errno == EILSEQ) {
    to += kReplacementCharacter.copy(to, room);
    room -= kReplacementCharacter.size();
    from += unit;
    left -= unit;
  }
  iconv_close(converter);
  bytes.erase(0, bytes.size() - left);
  text.resize(text.size() - room);
  return text;
}

// A run of CRs before an LF is one line end: `adb shell` writes CR CR LF. Files joined with `cat`
// keep a byte order mark at the start of each part, so any line may have one.
void NormalizeLines(std::string& text) {
  std::size_t size = 0;
  for (std::size_t at = 0; at < text.size();) {
    const bool line_start = size == 0 || text[size - 1] == '\n';
    if (line_start && text.compare(at, kUtf8Mark.size(), kUtf8Mark) == 0) {
      at += kUtf8Mark.size();
    } else if (text[at] == '\r') {
      const std::size_t end = std::min(text.find_first_not_of('\r', at), text.size());
      for (; text[end] != '\n' && at < end; ++at) text[size++] = '\n';
      at = end;
    } else {
      text[size++] = text[at++];
    }
  }
  text.resize(size);
}

}  // namespace

std::string TextDecoder::Decode(std::string piece, bool is_last) {
  if (!std::exchange(has_started_, true)) wide_encoding_ = WideEncodingOf(piece);
  if (wide_encoding_ != nullptr) piece = ConvertToUtf8(held_bytes_ += piece, wide_encoding_);
  piece.insert(0, held_carriage_returns_, '\r');
  const std::size_t end = piece.find_last_not_of('\r') + 1;
  held_carriage_returns_ = is_last || end == 0 ? 0 : piece.size() - end;
  piece.resize(piece.size() - held_carriage_returns_);
  if (model::Contains(piece, "\r") || model::Contains(piece, kUtf8Mark)) NormalizeLines(piece);
  return piece;
}

void FailToRead(const std::string& path, int error) {
  throw model::InputError(path + ": cannot read: " + std::generic_category().message(error));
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

}  // namespace leakgate::formats
