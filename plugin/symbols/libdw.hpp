#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace leakgate::symbols {

// The part of libdw that is used. It is loaded on demand, so a clean test run never pays for it.
// libdwfl is avoided: it holds descriptors and asks debuginfod servers.
struct Libdw {
  // Null if the library is not installed.
  static const Libdw* Load();

  decltype(&::dwarf_attr) dwarf_attr;
  decltype(&::dwarf_attr_integrate) dwarf_attr_integrate;
  decltype(&::dwarf_begin) dwarf_begin;
  decltype(&::dwarf_begin_elf) dwarf_begin_elf;
  decltype(&::dwarf_child) dwarf_child;
  decltype(&::dwarf_cu_info) dwarf_cu_info;
  decltype(&::dwarf_diecu) dwarf_diecu;
  decltype(&::dwarf_end) dwarf_end;
  decltype(&::dwarf_filesrc) dwarf_filesrc;
  decltype(&::dwarf_formref_die) dwarf_formref_die;
  decltype(&::dwarf_formstring) dwarf_formstring;
  decltype(&::dwarf_formudata) dwarf_formudata;
  decltype(&::dwarf_get_units) dwarf_get_units;
  decltype(&::dwarf_getelf) dwarf_getelf;
  decltype(&::dwarf_getsrc_die) dwarf_getsrc_die;
  decltype(&::dwarf_getsrcfiles) dwarf_getsrcfiles;
  decltype(&::dwarf_haspc) dwarf_haspc;
  decltype(&::dwarf_lineno) dwarf_lineno;
  decltype(&::dwarf_linesrc) dwarf_linesrc;
  decltype(&::dwarf_ranges) dwarf_ranges;
  decltype(&::dwarf_setalt) dwarf_setalt;
  decltype(&::dwarf_siblingof) dwarf_siblingof;
  decltype(&::dwarf_tag) dwarf_tag;
  decltype(&::elf_cntl) elf_cntl;
  decltype(&::elf_end) elf_end;
  decltype(&::elf_memory) elf_memory;
  decltype(&::elf_version) elf_version;
};

// A debugging information entry. Use it only after Libdw::Load has succeeded.
class Die {
 public:
  explicit Die(const Dwarf_Die& die) : die_(die) {}

  // Identifies the entry. Within a unit, positions increase in file order.
  [[nodiscard]] const void* position() const { return die_.addr; }
  [[nodiscard]] Dwarf_Die* raw() const { return &die_; }
  [[nodiscard]] int Tag() const;
  [[nodiscard]] Die Unit() const;
  [[nodiscard]] std::vector<Die> Children() const;

  // These also look at the declaration or abstract instance that the entry completes.
  [[nodiscard]] bool Has(unsigned attribute) const;
  [[nodiscard]] std::string_view Text(unsigned attribute) const;
  [[nodiscard]] std::optional<std::uint64_t> Number(unsigned attribute) const;
  [[nodiscard]] std::optional<Die> Reference(unsigned attribute) const;

  // The entry's declaration, which is nested in the namespace or class that declares it.
  [[nodiscard]] Die Declaration() const;

 private:
  mutable Dwarf_Die die_;  // libdw caches the abbreviation in it.
};

}  // namespace leakgate::symbols
