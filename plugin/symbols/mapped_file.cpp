#include "symbols/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace leakgate::symbols {

std::unique_ptr<MappedFile> MappedFile::Open(const std::string& path) {
  // Call stat first: a dump's map list can name a device or a pipe, which merely opening would
  // disturb.
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  const auto size = static_cast<std::size_t>(status.st_size);
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (data == MAP_FAILED) return nullptr;
  return std::make_unique<MappedFile>(static_cast<char*>(data), size);
}

std::unique_ptr<MappedFile> MappedFile::CopyOf(std::string_view bytes) {
  void* data =
      mmap(nullptr, bytes.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) return nullptr;
  bytes.copy(static_cast<char*>(data), bytes.size());
  return std::make_unique<MappedFile>(static_cast<char*>(data), bytes.size());
}

MappedFile::~MappedFile() { munmap(data_, size_); }

char* MappedFile::MakeWritable() {
  return mprotect(data_, size_, PROT_READ | PROT_WRITE) == 0 ? data_ : nullptr;
}

}  // namespace leakgate::symbols
