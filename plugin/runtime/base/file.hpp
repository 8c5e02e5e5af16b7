#pragma once

#include <fcntl.h>

#include <cerrno>
#include <cstddef>

#include "runtime/platform/system_call.hpp"

namespace leakgate::runtime {

// A file of /proc, open for reading. Failure is a negative error number.
class ScopedFile {
 public:
  explicit ScopedFile(const char* path)
      : descriptor_(SystemCall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC)) {}
  ScopedFile(const ScopedFile&) = delete;
  ScopedFile& operator=(const ScopedFile&) = delete;
  ~ScopedFile() {
    if (is_open()) SystemCall(SYS_close, descriptor_);
  }

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] long descriptor() const { return descriptor_; }

  long Read(void* buffer, std::size_t bytes) const { return Call(SYS_read, buffer, bytes); }
  long ReadAt(void* buffer, std::size_t bytes, std::size_t offset) const {
    return Call(SYS_pread64, buffer, bytes, offset);
  }
  long ReadEntries(void* buffer, std::size_t bytes) const {
    return Call(SYS_getdents64, buffer, bytes);
  }

 private:
  template <typename... Arguments>
  long Call(long number, Arguments... arguments) const {
    if (!is_open()) return descriptor_;
    long result = -EINTR;
    while (result == -EINTR) result = SystemCall(number, descriptor_, arguments...);
    return result;
  }

  long descriptor_;
};

}  // namespace leakgate::runtime
