#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/mapped_file.hpp"

namespace leakgate::symbols {

// The headers and symbols of an ELF file of any word size, byte order and processor. It does
// without libelf, so that names come out on a machine that lacks it.
class ElfFile {
 public:
  struct Segment {
    std::uint64_t offset = 0;
    std::uint64_t address = 0;
    std::uint64_t file_size = 0;
    bool executable = false;
  };
  struct Symbol {
    std::string_view name;
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    unsigned type = 0;  // STT_FUNC and so on.
    bool local = false;
  };
  struct DebugLink {
    std::string name;
    std::uint32_t checksum = 0;
  };

  // Null unless an ELF file starts `start` bytes into `path`.
  static std::unique_ptr<ElfFile> Open(const std::string& path, std::uint64_t start = 0);
  static std::unique_ptr<ElfFile> Open(const std::string& path, std::unique_ptr<MappedFile> file,
                                       std::uint64_t start = 0);

  ElfFile(std::string path, std::unique_ptr<MappedFile> file, std::uint64_t start);

  // Empty for a file that exists only in memory.
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::uint64_t start() const { return start_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] const std::string& build_id() const { return build_id_; }
  [[nodiscard]] std::string_view loader() const { return loader_; }  // Empty if it names none.
  [[nodiscard]] unsigned machine() const { return machine_; }        // EM_ARM and so on.
  [[nodiscard]] bool is_64_bit() const { return is_64_bit_; }
  [[nodiscard]] const std::vector<Segment>& loaded_segments() const { return segments_; }

  [[nodiscard]] bool HasDwarf() const;
  [[nodiscard]] std::optional<DebugLink> ReadDebugLink() const;
  // Empty if there is none.
  [[nodiscard]] std::string_view SectionNamed(std::string_view name) const;
  // The defined symbols of .symtab and .dynsym. Their names live as long as this object.
  void ForEachSymbol(const std::function<void(const Symbol&)>& visit) const;

 private:
  struct Section {
    std::uint32_t name = 0;
    std::uint32_t type = 0;
    std::uint32_t link = 0;
    std::string_view content;
  };

  template <typename Number>
  [[nodiscard]] Number Native(Number number) const;
  template <typename Header, typename ProgramHeader, typename SectionHeader>
  void ReadHeaders();
  template <typename Entry>
  void ReadSymbols(const Section& table, const std::function<void(const Symbol&)>& visit) const;
  void ReadBuildId(std::string_view notes);

  std::string path_;
  std::unique_ptr<MappedFile> file_;
  std::uint64_t start_;
  std::string_view bytes_;
  bool is_64_bit_;
  bool swapped_;
  unsigned machine_ = 0;
  std::string build_id_;
  std::string_view loader_;
  std::vector<Segment> segments_;
  std::vector<Section> sections_;
  std::string_view section_names_;
};

std::string ToHex(std::string_view bytes);

}  // namespace leakgate::symbols
