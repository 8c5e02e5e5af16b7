#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <string_view>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {

// A file, open for reading. Failure is a negative error number.
class ScopedFile {
 public:
  explicit ScopedFile(const char* path) : descriptor_(kernel::Open(path, O_RDONLY)) {}
  ScopedFile(const ScopedFile&) = delete;
  ScopedFile& operator=(const ScopedFile&) = delete;
  ~ScopedFile() {
    if (is_open()) kernel::Close(descriptor_);
  }

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] long descriptor() const { return descriptor_; }

  long Read(void* buffer, std::size_t bytes) const { return Call(kernel::Read, buffer, bytes); }
  long ReadAt(void* buffer, std::size_t bytes, std::size_t offset) const {
    return Call(kernel::ReadAt, buffer, bytes, offset);
  }
  long ReadEntries(void* buffer, std::size_t bytes) const {
    return Call(kernel::ReadEntries, buffer, bytes);
  }

  // Appends the rest of the file.
  bool ReadAll(MappedVector<char>& text) const {
    constexpr std::size_t kStep = 16 << 10;
    for (std::size_t size = text.size(); text.Resize(size + kStep);) {
      const long bytes = Read(text.begin() + size, kStep);
      if (bytes <= 0) return text.Resize(size) && bytes == 0;
      size += bytes;
    }
    return false;
  }

 private:
  template <typename Function, typename... Arguments>
  long Call(Function function, Arguments... arguments) const {
    if (!is_open()) return descriptor_;
    long result = -EINTR;
    while (result == -EINTR) result = function(descriptor_, arguments...);
    return result;
  }

  long descriptor_;
};

// FOLDER, then a task's or a descriptor's number, then ENDING.
class NumberedPath {
 public:
  NumberedPath(std::string_view folder, int number, std::string_view ending = {}) {
    char* end = std::copy(folder.begin(), folder.end(), text_.data());
    std::copy(ending.begin(), ending.end(), std::to_chars(end, &text_.back(), number).ptr);
  }

  [[nodiscard]] const char* c_str() const { return text_.data(); }

 private:
  std::array<char, 64> text_{};
};

}  // namespace leakgate::runtime
