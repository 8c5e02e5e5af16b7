#include "runtime/platform/local_symbols.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {
namespace {

Range MapWholeFile(const char* path) {
  const long file = kernel::Open(path, O_RDONLY);
  if (file < 0) return {};
  const long size = kernel::SeekToEnd(file);
  const long begin = kernel::Map(0, size, PROT_READ, MAP_PRIVATE, file);
  kernel::Close(file);
  if (IsSystemError(begin)) return {};
  return {static_cast<Address>(begin), static_cast<Address>(begin + size)};
}

}  // namespace

LocalSymbols::LocalSymbols(const link_map& module)
    : bias_(module.l_addr),
      file_(MapWholeFile(module.l_name[0] != '\0' ? module.l_name : kernel::kProgramFile)) {
  if (file_.empty()) return;
  const auto header = Load<ElfW(Ehdr)>(file_.begin);
  if (header.e_shoff + header.e_shnum * sizeof(ElfW(Shdr)) > file_.size()) return;
  const auto* sections = PointerTo<const ElfW(Shdr)>(file_.begin + header.e_shoff);
  for (const auto* section = sections; section != sections + header.e_shnum; ++section) {
    if (section->sh_type != SHT_SYMTAB) continue;
    const Address first = file_.begin + section->sh_offset;
    symbols_ = {first, first + section->sh_size};
    names_ = file_.begin + sections[section->sh_link].sh_offset;
  }
}

LocalSymbols::~LocalSymbols() {
  if (!file_.empty()) kernel::Unmap(file_);
}

Address LocalSymbols::Find(const char* name) const {
  for (Address at = symbols_.begin; at < symbols_.end; at += sizeof(ElfW(Sym))) {
    const auto symbol = Load<ElfW(Sym)>(at);
    // Not strcmp, which a sanitizer may intercept and not be ready for.
    const char* own = PointerTo<const char>(names_ + symbol.st_name);
    const char* wanted = name;
    for (; *own == *wanted && *own != '\0'; ++own) ++wanted;
    if (*own == *wanted && symbol.st_shndx != SHN_UNDEF) {
      return bias_ + symbol.st_value;
    }
  }
  return 0;
}

}  // namespace leakgate::runtime
