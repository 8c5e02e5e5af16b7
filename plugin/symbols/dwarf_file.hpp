#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/values/frame.hpp"
#include "symbols/dwarf_classes.hpp"
#include "symbols/dwarf_names.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/libdw.hpp"
#include "symbols/range_index.hpp"

namespace leakgate::symbols {

// Lines and inlined calls from one file's DWARF. A unit is read when an address first falls in it.
class DwarfFile {
 public:
  // `shared_part` is dwz's common file, or null.
  DwarfFile(const Libdw& dw, const ElfFile& file, const ElfFile* shared_part);

  // Innermost first, without module and offset. Empty if no unit covers the address.
  model::Stack Frames(std::uint64_t address);

  // See Symbolizer::MemberTypeSize.
  std::uint64_t MemberTypeSize(std::uint64_t address, std::string_view class_start,
                               std::string_view member);
  const std::vector<ClassLayout>* ClassesNamed(std::uint64_t address, const std::string& name);

 private:
  // libdw's view of a file. It holds no descriptor.
  class Session {
   public:
    Session(const Libdw& dw, const ElfFile* file);
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    [[nodiscard]] Dwarf* dwarf() const { return dwarf_; }

   private:
    const Libdw& dw_;
    std::unique_ptr<MappedFile> archive_;
    Elf* member_ = nullptr;
    Dwarf* dwarf_ = nullptr;
  };

  struct Unit {
    Die die;  // With split DWARF, the skeleton.
    std::optional<RangeIndex<Die>> outer_functions;
    std::optional<RangeIndex<Die>> all_functions;
  };

  template <typename Value>
  void AddRanges(const Die& die, const Value& value, RangeIndex<Value>& index) const;
  [[nodiscard]] Die ContentsOf(const Unit& unit) const;
  [[nodiscard]] RangeIndex<Die> IndexFunctions(const Unit& unit, bool nested_too) const;
  std::optional<Die> FunctionAt(Unit& unit, std::uint64_t address) const;
  [[nodiscard]] std::vector<Die> InlinedCalls(const Die& function, std::uint64_t address) const;
  std::string CallFile(const Unit& unit, const Die& call);
  std::string SourcePath(const Unit& unit, const char* name);

  const Libdw& dw_;
  Session shared_part_;
  Session session_;
  std::vector<Unit> units_;
  RangeIndex<std::size_t> unit_ranges_;
  DwarfNames names_;
  DwarfClasses classes_{names_};
  std::unordered_map<const char*, std::string> source_paths_;
};

}  // namespace leakgate::symbols
