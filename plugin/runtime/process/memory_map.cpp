#include "runtime/process/memory_map.hpp"

#include <array>

#include "runtime/base/file.hpp"
#include "runtime/core/text_cursor.hpp"

namespace leakgate::runtime {
namespace {

// begin-end permissions offset device inode path
Mapping ParseLine(TextCursor line) {
  Mapping mapping;
  mapping.extent.begin = line.Number(16);
  line.Accept("-");
  mapping.extent.end = line.Number(16);
  line.SkipBlanks();
  TextCursor permissions(line.Until(' '));
  mapping.readable = permissions.Accept("r");
  mapping.writable = permissions.Accept("w");
  mapping.shared = permissions.rest().find('s') != std::string_view::npos;
  mapping.file_offset = line.Number(16);
  line.SkipBlanks();
  line.Until(' ');
  mapping.inode = line.Number(10);
  line.SkipBlanks();
  mapping.path = line.rest();
  return mapping;
}

}  // namespace

bool Mapping::is_of_file() const {
  constexpr std::array kSharedMemory{"/dev/zero", "/dev/shm/",    "/SYSV",
                                     "/memfd:",   "[anon_shmem:", "/anon_hugepage"};
  return !path.empty() && (inode != 0 || shared) &&
         std::none_of(kSharedMemory.begin(), kSharedMemory.end(),
                      [this](const char* start) { return TextCursor(path).Accept(start); });
}

bool Mapping::is_of_device() const { return is_of_file() && TextCursor(path).Accept("/dev/"); }

bool MemoryMap::ReadText() {
  constexpr std::size_t kStep = 16 << 10;
  // Not /proc/self, whose list is empty once the first thread has ended.
  const ScopedFile file("/proc/thread-self/maps");
  for (std::size_t size = 0; text_.Resize(size + kStep);) {
    const long bytes = file.Read(text_.begin() + size, kStep);
    if (bytes <= 0) return bytes == 0 && text_.Resize(size);
    size += bytes;
  }
  return false;
}

bool MemoryMap::Read() {
  mappings_.Clear();
  if (!ReadText()) return false;
  for (TextCursor lines(text()); !lines.at_end();) {
    mappings_.Append(ParseLine(TextCursor(lines.Until('\n'))));
  }
  return !mappings_.empty();
}

}  // namespace leakgate::runtime
