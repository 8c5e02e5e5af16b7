#include "symbols/elf_file.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace leakgate::symbols {
namespace {

constexpr char kNativeOrder = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB;

// All zero if the file is too short.
template <typename Record>
Record RecordAt(std::string_view bytes, std::uint64_t offset) {
  Record record{};
  const std::string_view part = Slice(bytes, offset, sizeof record);
  if (part.size() == sizeof record) std::memcpy(&record, part.data(), part.size());
  return record;
}

std::string_view StringAt(std::string_view bytes, std::uint64_t offset) {
  const std::string_view rest = Slice(bytes, offset);
  return rest.substr(0, rest.find('\0'));
}

std::uint64_t AlignToFour(std::uint64_t size) { return (size + 3) / 4 * 4; }

}  // namespace

std::string ToHex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const char byte : bytes) {
    hex += kDigits[static_cast<unsigned char>(byte) / 16];
    hex += kDigits[static_cast<unsigned char>(byte) % 16];
  }
  return hex;
}

template <typename Number>
Number ElfFile::Native(Number number) const {
  if (swapped_) {
    auto* first = reinterpret_cast<unsigned char*>(&number);
    std::reverse(first, first + sizeof number);
  }
  return number;
}

template <typename Header, typename ProgramHeader, typename SectionHeader>
void ElfFile::ReadHeaders() {
  const auto header = RecordAt<Header>(bytes_, 0);
  machine_ = Native(header.e_machine);

  const std::string_view programs = Slice(bytes_, Native(header.e_phoff));
  for (std::size_t i = 0; i < Native(header.e_phnum); ++i) {
    const auto program = RecordAt<ProgramHeader>(programs, i * sizeof(ProgramHeader));
    const Segment segment{Native(program.p_offset), Native(program.p_vaddr),
                          Native(program.p_filesz), (Native(program.p_flags) & PF_X) != 0};
    if (Native(program.p_type) == PT_LOAD) segments_.push_back(segment);
    const std::string_view content = Slice(bytes_, segment.offset, segment.file_size);
    if (Native(program.p_type) == PT_NOTE) ReadBuildId(content);
    if (Native(program.p_type) == PT_INTERP) loader_ = content;
  }

  if (header.e_shoff == 0) return;
  const std::string_view table = Slice(bytes_, Native(header.e_shoff));
  // Counts too large for the file header are stored in the first section header.
  const auto first = RecordAt<SectionHeader>(table, 0);
  const std::uint64_t count = header.e_shnum != 0 ? Native(header.e_shnum) : Native(first.sh_size);
  const std::uint32_t names =
      Native(header.e_shstrndx) != SHN_XINDEX ? Native(header.e_shstrndx) : Native(first.sh_link);
  for (std::size_t i = 0; i < count && i < table.size() / sizeof(SectionHeader); ++i) {
    const auto entry = RecordAt<SectionHeader>(table, i * sizeof(SectionHeader));
    Section section{Native(entry.sh_name), Native(entry.sh_type), Native(entry.sh_link), {}};
    if (section.type != SHT_NOBITS) {
      section.content = Slice(bytes_, Native(entry.sh_offset), Native(entry.sh_size));
    }
    if (section.type == SHT_NOTE) ReadBuildId(section.content);
    sections_.push_back(section);
  }
  if (names < sections_.size()) section_names_ = sections_[names].content;
}

template <typename Entry>
void ElfFile::ReadSymbols(const Section& table,
                          const std::function<void(const Symbol&)>& visit) const {
  if (table.link >= sections_.size()) return;
  const std::string_view names = sections_[table.link].content;
  for (std::size_t offset = 0; offset < table.content.size(); offset += sizeof(Entry)) {
    const auto entry = RecordAt<Entry>(table.content, offset);
    if (entry.st_shndx == SHN_UNDEF) continue;
    Symbol symbol{StringAt(names, Native(entry.st_name)), Native(entry.st_value),
                  Native(entry.st_size), static_cast<unsigned>(ELF64_ST_TYPE(entry.st_info)),
                  ELF64_ST_BIND(entry.st_info) == STB_LOCAL};
    // The lowest bit marks Thumb code.
    if (machine_ == EM_ARM && symbol.type == STT_FUNC) symbol.address &= ~std::uint64_t{1};
    visit(symbol);
  }
}

std::unique_ptr<ElfFile> ElfFile::Open(const std::string& path, std::uint64_t start) {
  return Open(path, MappedFile::Open(path), start);
}

std::unique_ptr<ElfFile> ElfFile::Open(const std::string& path, std::unique_ptr<MappedFile> file,
                                       std::uint64_t start) {
  if (!file) return nullptr;
  const std::string_view bytes = Slice(file->bytes(), start);
  if (bytes.size() < sizeof(Elf32_Ehdr) || bytes.substr(0, SELFMAG) != ELFMAG) return nullptr;
  return std::make_unique<ElfFile>(path, std::move(file), start);
}

ElfFile::ElfFile(std::string path, std::unique_ptr<MappedFile> file, std::uint64_t start)
    : path_(std::move(path)),
      file_(std::move(file)),
      start_(start),
      bytes_(Slice(file_->bytes(), start)),
      is_64_bit_(bytes_[EI_CLASS] == ELFCLASS64),
      swapped_(bytes_[EI_DATA] != kNativeOrder) {
  if (is_64_bit_) {
    ReadHeaders<Elf64_Ehdr, Elf64_Phdr, Elf64_Shdr>();
  } else {
    ReadHeaders<Elf32_Ehdr, Elf32_Phdr, Elf32_Shdr>();
  }
}

void ElfFile::ReadBuildId(std::string_view notes) {
  while (notes.size() >= sizeof(Elf32_Nhdr)) {
    const auto note = RecordAt<Elf32_Nhdr>(notes, 0);
    const std::uint64_t content = sizeof note + AlignToFour(Native(note.n_namesz));
    if (Native(note.n_type) == NT_GNU_BUILD_ID && StringAt(notes, sizeof note) == ELF_NOTE_GNU) {
      build_id_ = ToHex(Slice(notes, content, Native(note.n_descsz)));
    }
    notes = Slice(notes, content + AlignToFour(Native(note.n_descsz)));
  }
}

std::string_view ElfFile::SectionNamed(std::string_view name) const {
  for (const Section& section : sections_) {
    if (StringAt(section_names_, section.name) == name) return section.content;
  }
  return {};
}

bool ElfFile::HasDwarf() const {
  return !SectionNamed(".debug_info").empty() || !SectionNamed(".zdebug_info").empty();
}

std::optional<ElfFile::DebugLink> ElfFile::ReadDebugLink() const {
  const std::string_view content = SectionNamed(".gnu_debuglink");
  const std::string_view name = StringAt(content, 0);
  if (name.empty()) return std::nullopt;
  return DebugLink{std::string(name),
                   Native(RecordAt<std::uint32_t>(content, AlignToFour(name.size() + 1)))};
}

void ElfFile::ForEachSymbol(const std::function<void(const Symbol&)>& visit) const {
  for (const Section& section : sections_) {
    if (section.type != SHT_SYMTAB && section.type != SHT_DYNSYM) continue;
    if (is_64_bit_) {
      ReadSymbols<Elf64_Sym>(section, visit);
    } else {
      ReadSymbols<Elf32_Sym>(section, visit);
    }
  }
}

}  // namespace leakgate::symbols
