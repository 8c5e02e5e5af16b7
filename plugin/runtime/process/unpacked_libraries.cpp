#include "runtime/process/unpacked_libraries.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/base/file.hpp"
#include "runtime/base/locks.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/core/text_cursor.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/dynamic_section.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {
namespace {

// A descriptor or a mapping of the file would cost no memory. But the program would see either in
// /proc/self, and a test that a library has been unloaded would fail.
constexpr std::size_t kLargestCopy = 32 << 20;
constexpr std::size_t kRoomForCopies = 128 << 20;

struct LoadedFile {
  std::uint64_t load;  // From LoadOf.
  Range bytes;
};

ImmortalVector<LoadedFile> loaded_files;
std::size_t copied_bytes = 0;

// A hash of the module's path and address. The loader reuses the addresses of its link_maps.
std::uint64_t LoadOf(const link_map& module) {
  std::uint64_t hash = AddressOf(module.l_ld);
  for (const char* letter = module.l_name; *letter != '\0'; ++letter) {
    hash = (hash ^ static_cast<unsigned char>(*letter)) * 0x100000001B3;
  }
  return hash;
}

const LoadedFile* FindLoadedFile(const link_map& module) {
  const std::uint64_t load = LoadOf(module);
  const LoadedFile* found =
      std::find_if(loaded_files.begin(), loaded_files.end(),
                   [load](const LoadedFile& file) { return file.load == load; });
  return found == loaded_files.end() ? nullptr : found;
}

bool IsInstalled(const link_map& module) {
  TextCursor path(module.l_name);
  return path.Accept("/lib") || path.Accept("/usr/lib") || path.Accept("/usr/local/lib");
}

// A library that is unpacked many times is kept once.
Range CopyFile(const char* path) {
  const ScopedFile file(path);
  const long size = kernel::SeekToEnd(file.descriptor());
  if (size <= 0 || static_cast<std::size_t>(size) > kLargestCopy) return {};
  void* pages = MapPages(size);
  if (pages == nullptr) return {};
  const Range copy{AddressOf(pages), AddressOf(pages) + size};
  Range kept;
  if (file.ReadAt(pages, size, 0) == size) {
    const LoadedFile* same =
        std::find_if(loaded_files.begin(), loaded_files.end(), [&](const LoadedFile& other) {
          return other.bytes.size() == copy.size() &&
                 std::memcmp(PointerTo(other.bytes.begin), pages, size) == 0;
        });
    if (same != loaded_files.end()) {
      kept = same->bytes;
    } else if (copied_bytes + size <= kRoomForCopies) {
      copied_bytes += size;
      return copy;
    }
  }
  UnmapPages(pages, size);
  return kept;
}

}  // namespace

void CopyUnpackedLibraries() {
  const ScopedLock lock(LockFor(LockName::kModules));
  for (const link_map* module = FirstModuleFromDlopen(); module != nullptr;
       module = module->l_next) {
    if (IsInstalled(*module) || FindLoadedFile(*module) != nullptr) continue;
    // Under a limit on address space, the program may need all of it.
    const Range bytes = AddressSpaceLimit() == SIZE_MAX ? CopyFile(module->l_name) : Range{};
    loaded_files.Append({LoadOf(*module), bytes});
  }
}

Range CopyOfFile(const link_map& module) {
  const LoadedFile* file = FindLoadedFile(module);
  return file == nullptr ? Range{} : file->bytes;
}

bool MayHaveRandomName(const link_map& module) {
  if (WasLoadedAtStart(module) || IsInstalled(module)) return false;
  std::string_view name = module.l_name;
  name.remove_prefix(name.rfind('/') + 1);
  // A library with the soname libz.so.1 is also loaded as libz.so.
  return !TextCursor(DynamicSection(module).soname()).Accept(name);
}

}  // namespace leakgate::runtime
