#include "formats/dumps/text_stream.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "formats/dumps/limits.hpp"
#include "model/values/input_error.hpp"

namespace leakgate::formats {
namespace {

constexpr unsigned kPieceSize = 1U << 16U;

}  // namespace

TextStream::TextStream(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      is_standard_input_(path == "-"),
      file_(nullptr, gzclose) {
  const int descriptor = is_standard_input_ ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) FailToRead(name_, errno);
  file_.reset(gzdopen(descriptor, "rb"));
  if (!file_) {
    close(descriptor);
    FailToRead(name_, ENOMEM);
  }
  first_piece_ = ReadPiece();
  Decode(first_piece_, head_);
}

bool TextStream::ReadMore(std::string& text) {
  if (std::exchange(head_is_read_, true) || head_.empty()) return Decode(ReadPiece(), text);
  text += head_;
  return true;
}

bool TextStream::ReadMoreBytes(std::string& bytes) {
  const std::string piece = std::exchange(head_is_read_, true) ? ReadPiece() : first_piece_;
  bytes += piece;
  return !piece.empty();
}

std::string TextStream::ReadAll(std::uint64_t limit) {
  constexpr std::size_t kLargestUnmeasured = std::size_t{16} << 20U;
  std::string text;
  while (text.size() <= kLargestUnmeasured && ReadMore(text)) continue;
  // A small gzip file can hold gigabytes, so a large text is measured before it is kept.
  if (std::error_code error; text.size() > kLargestUnmeasured && !is_standard_input_ &&
                             std::filesystem::is_regular_file(name_, error)) {
    TextStream again(name_);
    while (!again.ReadPiece().empty()) CheckSize(name_, again.size_, limit);
    text.reserve(again.size_);
  }
  while (ReadMore(text)) CheckSize(name_, size_, limit);
  if (was_cut_) throw model::InputError(name_ + ": the gzip data is cut short");
  return text;
}

bool TextStream::Decode(std::string bytes, std::string& text) {
  const bool is_last = bytes.empty();
  const std::string piece = decoder_.Decode(std::move(bytes), is_last);
  text += piece;
  return !is_last || !piece.empty();
}

std::string TextStream::ReadPiece() {
  std::string bytes(kPieceSize, '\0');
  const int count = gzread(file_.get(), bytes.data(), kPieceSize);
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) FailToRead(name_, errno);
  if (error == Z_BUF_ERROR) was_cut_ = true;
  if (count < 0) throw model::InputError(name_ + ": the gzip data is damaged");
  bytes.resize(count);
  size_ += count;
  CheckSize(name_, size_, kLargestDump);
  return bytes;
}

}  // namespace leakgate::formats
