#include "runtime/process/memory_map.hpp"

#include <array>

#include "runtime/base/file.hpp"
#include "runtime/core/text_cursor.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {

// begin-end permissions offset device inode path
Mapping Mapping::Parse(std::string_view text) {
  TextCursor line(text);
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

bool Mapping::is_of_file() const {
  constexpr std::array kSharedMemory{"/dev/zero", "/dev/shm/",    "/SYSV",
                                     "/memfd:",   "[anon_shmem:", "/anon_hugepage"};
  return !path.empty() && (inode != 0 || shared) &&
         std::none_of(kSharedMemory.begin(), kSharedMemory.end(),
                      [this](const char* start) { return TextCursor(path).Accept(start); });
}

bool Mapping::is_of_device() const { return is_of_file() && TextCursor(path).Accept("/dev/"); }

bool MemoryMap::Read() {
  mappings_.Clear();
  text_.Clear();
  if (!ScopedFile(kernel::kMapsFile).ReadAll(text_)) return false;
  for (TextCursor lines(text()); !lines.at_end();) {
    mappings_.Append(Mapping::Parse(lines.Until('\n')));
  }
  return !mappings_.empty();
}

}  // namespace leakgate::runtime
