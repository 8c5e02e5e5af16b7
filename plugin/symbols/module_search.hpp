#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/profiles/dump.hpp"
#include "symbols/elf_file.hpp"

namespace leakgate::symbols {

// The local file behind a mapping.
struct FoundModule {
  std::string name;         // The path in the map list. For a library in an APK, `APK!/LIBRARY`.
  std::uint64_t start = 0;  // The library's offset in the APK, to subtract from the map's offsets.
  std::unique_ptr<ElfFile> file;  // Null if none was found.
  bool layout_differs = false;    // The map list suggests that it is another build.
};

// Looks for the files that a dump names: in the user's folders, then where the dump says.
class ModuleSearch {
 public:
  // Each place is a sysroot, any tree that holds the files, or one such file.
  explicit ModuleSearch(std::vector<std::string> places) : places_(std::move(places)) {}

  // `siblings` are all the mappings of the same path, `mapping` included.
  FoundModule Find(const model::DumpedMapping& mapping,
                   const std::vector<const model::DumpedMapping*>& siblings);

  // For a module of which only the path is known. The path may be `app.apk!libname.so`.
  std::unique_ptr<ElfFile> FindByName(const std::string& path);

 private:
  FoundModule FindInApk(const model::DumpedMapping& mapping);
  std::vector<std::string> Candidates(const std::string& path);
  const std::multimap<std::string, std::string>& FilesByName();

  std::vector<std::string> places_;
  std::optional<std::multimap<std::string, std::string>> files_by_name_;
};

}  // namespace leakgate::symbols
