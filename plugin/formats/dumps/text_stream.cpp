#include "formats/dumps/text_stream.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "formats/dumps/limits.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

constexpr unsigned kPieceSize = 1U << 16U;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

[[noreturn]] void FailToRead(const std::string& name, int error) {
  throw model::InputError(name + ": cannot read: " + std::generic_category().message(error));
}

// A piece must not end between the halves of a surrogate pair.
std::size_t WholeCharacters(std::string_view bytes, WideEncoding encoding) {
  const std::size_t size = bytes.size() - bytes.size() % encoding.width;
  if (encoding.width != 2 || size == 0) return size;
  const auto high = static_cast<unsigned char>(bytes[size - (encoding.big_endian ? 2 : 1)]);
  return high >= 0xD8 && high < 0xDC ? size - 2 : size;
}

}  // namespace

TextStream::TextStream(const std::string& path)
    : name_(path == "-" ? "standard input" : path), file_(nullptr, gzclose) {
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) FailToRead(name_, errno);
  file_.reset(gzdopen(descriptor, "rb"));
  if (!file_) {
    close(descriptor);
    FailToRead(name_, ENOMEM);
  }
  Decode(head_);
  if (model::StartsWith(head_, kByteOrderMark)) head_.erase(0, kByteOrderMark.size());
}

bool TextStream::ReadMore(std::string& text) {
  if (std::exchange(head_is_read_, true) || head_.empty()) return Decode(text);
  text += head_;
  return true;
}

bool TextStream::Decode(std::string& text) {
  const bool is_first = size_ == 0;
  if (!ReadBytes()) {
    text.append(carriage_returns_, '\n');
    return std::exchange(carriage_returns_, 0) > 0;
  }
  if (is_first) encoding_ = DetectWideEncoding(bytes_);
  if (encoding_) {
    const std::size_t size = WholeCharacters(bytes_, *encoding_);
    AppendWithLineFeeds(ToUtf8(std::string_view(bytes_).substr(0, size), *encoding_), text);
    bytes_.erase(0, size);
  } else {
    AppendWithLineFeeds(bytes_, text);
    bytes_.clear();
  }
  return true;
}

bool TextStream::ReadBytes() {
  const std::size_t kept = bytes_.size();
  bytes_.resize(kept + kPieceSize);
  const int count = gzread(file_.get(), &bytes_[kept], kPieceSize);
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) FailToRead(name_, errno);
  if (error == Z_BUF_ERROR) was_cut_ = true;
  if (count < 0) throw model::InputError(name_ + ": the gzip data is damaged");
  bytes_.resize(kept + count);
  size_ += count;
  if (size_ > kLargestDump) {
    throw model::InputError(name_ + ": is larger than the limit of " +
                            std::to_string(kLargestDump >> 30U) + " GiB");
  }
  return count > 0;
}

// `adb shell` through a terminal ends its lines with CR CR LF.
void TextStream::AppendWithLineFeeds(std::string_view piece, std::string& text) {
  while (!piece.empty()) {
    if (piece[0] == '\r') {
      if (++carriage_returns_ == kPieceSize) text.append(std::exchange(carriage_returns_, 0), '\n');
      piece.remove_prefix(1);
      continue;
    }
    if (piece[0] != '\n') text.append(carriage_returns_, '\n');
    carriage_returns_ = 0;
    const std::string_view plain = piece.substr(0, piece.find('\r'));
    text += plain;
    piece.remove_prefix(plain.size());
  }
}

}  // namespace leakgate::formats
