#include "symbols/build_name.hpp"

#include "model/values/text.hpp"
#include "symbols/elf_file.hpp"

namespace leakgate::symbols {

std::string BuildName(const std::string& path) {
  const std::unique_ptr<ElfFile> file = ElfFile::Open(path);
  if (!file) return {};
  // GCC is named in either case, by the C library's start-up code.
  std::string name = model::Contains(file->SectionNamed(".comment"), "clang") ? "clang" : "gcc";
  if (file->HasDwarf()) name += " -g";
  // Only in optimised code does a variable move about, which takes a location list.
  if (!file->SectionNamed(".debug_loclists").empty() || !file->SectionNamed(".debug_loc").empty())
    name += " -O";
  return name;
}

}  // namespace leakgate::symbols
