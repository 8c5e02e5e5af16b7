#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

// The path of a file in memory. Each call replaces its content.
inline std::string FileHolding(const std::uint8_t* data, std::size_t size) {
  static const int kFile = memfd_create("dump", MFD_CLOEXEC);
  if (ftruncate(kFile, 0) != 0 || pwrite(kFile, data, size, 0) != static_cast<ssize_t>(size))
    std::abort();
  return "/proc/self/fd/" + std::to_string(kFile);
}
