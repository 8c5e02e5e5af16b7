#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "formats/dumps/text_stream.hpp"
#include "model/values/input_error.hpp"

namespace leakgate::formats {

constexpr std::uint64_t BigEndian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

// The numbers of an .hprof file, from start to end.
class HprofInput {
 public:
  struct Cut {};  // Thrown when the file ends before what was asked for.

  explicit HprofInput(TextStream& stream) : stream_(stream) {}

  [[nodiscard]] std::uint64_t offset() const { return dropped_ + position_; }
  bool AtEnd() { return position_ == buffer_.size() && !Refill(); }
  // Only if not AtEnd.
  [[nodiscard]] std::uint8_t Peek() const { return buffer_[position_]; }

  // Valid until the next call.
  std::string_view Bytes(std::size_t size) {
    while (buffer_.size() - position_ < size) {
      if (!Refill()) throw Cut{};
    }
    position_ += size;
    return {buffer_.data() + position_ - size, size};
  }

  std::uint64_t Number(std::size_t size) { return BigEndian(Bytes(size)); }
  std::uint32_t U4() { return static_cast<std::uint32_t>(Number(4)); }
  std::uint64_t Id() { return Number(id_size); }

  void Skip(std::uint64_t size) {
    constexpr std::uint64_t kPiece = 1U << 16U;
    while (size > 0) size -= Bytes(std::min(size, kPiece)).size();
  }

  [[noreturn]] void Fail(const std::string& cause) const {
    throw model::InputError(stream_.name() + ": the heap dump is damaged before byte " +
                            std::to_string(offset()) + ": " + cause);
  }

  std::uint32_t id_size = 8;

 private:
  bool Refill() {
    buffer_.erase(0, position_);
    dropped_ += position_;
    position_ = 0;
    return stream_.ReadMoreBytes(buffer_);
  }

  TextStream& stream_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace leakgate::formats
