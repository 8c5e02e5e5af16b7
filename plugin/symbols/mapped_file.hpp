#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace leakgate::symbols {

// A private copy-on-write view of a file. It holds no descriptor.
class MappedFile {
 public:
  // Null unless `path` is a regular file that can be read and is not empty.
  static std::unique_ptr<MappedFile> Open(const std::string& path);
  // Null if `bytes` is empty.
  static std::unique_ptr<MappedFile> CopyOf(std::string_view bytes);

  MappedFile(char* data, std::size_t size) : data_(data), size_(size) {}
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] std::string_view bytes() const { return {data_, size_}; }
  // Null if the system refuses.
  char* MakeWritable();

 private:
  char* data_;
  std::size_t size_;
};

// The part of `bytes` that the range covers: empty if it lies outside.
inline std::string_view Slice(std::string_view bytes, std::size_t offset,
                              std::size_t size = std::string_view::npos) {
  return offset < bytes.size() ? bytes.substr(offset, size) : std::string_view();
}

}  // namespace leakgate::symbols
