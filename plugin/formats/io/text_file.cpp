#include "formats/io/text_file.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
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

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kReplacementCharacter = "\uFFFD";

// iconv's names. The mark of UTF-32LE starts with that of UTF-16LE, so it comes first.
constexpr std::array<std::pair<std::string_view, const char*>, 4> kWideMarks = {{
    {{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
    {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},
    {"\xFE\xFF", "UTF-16BE"},
}};

const char* WideEncodingOf(std::string_view bytes) {
  for (const auto& [mark, encoding] : kWideMarks) {
    if (model::StartsWith(bytes, mark)) return encoding;
  }
  return nullptr;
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

void CheckSize(const std::string& path, std::uint64_t size, std::uint64_t limit) {
  if (size <= limit) return;
  const bool is_in_gibibytes = limit % (1U << 30U) == 0;
  throw model::InputError(path + ": is larger than the limit of " +
                          std::to_string(limit >> (is_in_gibibytes ? 30U : 20U)) +
                          (is_in_gibibytes ? " GiB" : " MiB"));
}

std::string ReadFileBytes(const std::string& path, std::uint64_t limit) {
  const Descriptor file(path, O_RDONLY);
  struct stat status {};
  if (!file.is_open() || fstat(file.get(), &status) != 0) FailToRead(path, errno);
  CheckSize(path, status.st_size, limit);
  return NamingFile(path, [&] {
    std::string bytes;
    bytes.reserve(status.st_size);
    std::array<char, 16384> buffer{};
    while (true) {
      const ssize_t count = read(file.get(), buffer.data(), buffer.size());
      if (count == 0) return bytes;
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) FailToRead(path, errno);
      CheckSize(path, bytes.size() + count, limit);  // A pipe or a device states no size.
      bytes.append(buffer.data(), count);
    }
  });
}

}  // namespace leakgate::formats
