#include "cli/attach/target_memory.hpp"

#include <elf.h>
#include <sys/uio.h>

#include <array>
#include <cstring>
#include <map>
#include <system_error>

namespace leakgate::cli {
namespace {

void Transfer(decltype(process_vm_readv)* function, const Target& target, std::uint64_t address,
              iovec local) {
  const iovec remote{reinterpret_cast<void*>(address), local.iov_len};  // NOLINT(*-int-to-ptr)
  errno = EFAULT;
  if (function(target.pid(), &local, 1, &remote, 1, 0) != static_cast<ssize_t>(local.iov_len)) {
    throw std::system_error(errno, std::generic_category(), "its memory cannot be reached");
  }
}

template <typename T>
T ValueAt(const Target& target, std::uint64_t address) {
  T value;
  Transfer(process_vm_readv, target, address, {&value, sizeof value});
  return value;
}

// The loader has made the addresses in it absolute.
std::map<Elf64_Sxword, std::uint64_t> DynamicSectionAt(const Target& target, std::uint64_t base) {
  std::map<Elf64_Sxword, std::uint64_t> entries;
  const auto header = ValueAt<Elf64_Ehdr>(target, base);
  for (std::size_t index = 0; index < header.e_phnum; ++index) {
    const auto segment =
        ValueAt<Elf64_Phdr>(target, base + header.e_phoff + index * sizeof(Elf64_Phdr));
    for (std::size_t at = 0; segment.p_type == PT_DYNAMIC && at < segment.p_memsz;
         at += sizeof(Elf64_Dyn)) {
      const auto entry = ValueAt<Elf64_Dyn>(target, base + segment.p_vaddr + at);
      entries.emplace(entry.d_tag, entry.d_un.d_val);
    }
  }
  return entries;
}

}  // namespace

std::string ReadMemory(const Target& target, std::uint64_t address, std::size_t size) {
  std::string bytes(size, '\0');
  Transfer(process_vm_readv, target, address, {bytes.data(), size});
  return bytes;
}

void WriteMemory(const Target& target, std::uint64_t address, std::string_view bytes) {
  Transfer(process_vm_writev, target, address, {const_cast<char*>(bytes.data()), bytes.size()});
}

std::uint64_t FindExport(const Target& target, const Mapping& first_page, std::string_view name) {
  auto dynamic = DynamicSectionAt(target, first_page.start);
  const std::uint64_t table = dynamic[DT_GNU_HASH];
  if (table < first_page.start) return 0;
  using Word = std::uint32_t;
  const auto header = ValueAt<std::array<Word, 4>>(target, table);
  const auto [bucket_count, first_export, filter_words, filter_shift] = header;
  const std::uint64_t buckets = table + sizeof header + filter_words * sizeof(std::uint64_t);
  Word hash = 5381;
  for (const char letter : name) hash = hash * 33 + letter;
  for (auto index = ValueAt<Word>(target, buckets + hash % bucket_count * sizeof(Word)); index != 0;
       ++index) {
    const auto symbol = ValueAt<Elf64_Sym>(target, dynamic[DT_SYMTAB] + index * sizeof(Elf64_Sym));
    if (ReadMemory(target, dynamic[DT_STRTAB] + symbol.st_name, name.size() + 1) ==
        std::string(name) + '\0') {
      return first_page.start + symbol.st_value;
    }
    const auto link =
        ValueAt<Word>(target, buckets + (bucket_count + index - first_export) * sizeof(Word));
    if ((link & 1) != 0) break;
  }
  return 0;
}

}  // namespace leakgate::cli
