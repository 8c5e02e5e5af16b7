#include "symbols/libdw.hpp"

#include <dlfcn.h>

#include <type_traits>

namespace leakgate::symbols {
namespace {

std::optional<Libdw> Open() {
  void* library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
  Libdw dw{};
  bool complete = library != nullptr;
  const auto bind = [&](auto& function, const char* name) {
    if (!complete) return;
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(library, name));
    complete = function != nullptr;
  };
  bind(dw.dwarf_attr, "dwarf_attr");
  bind(dw.dwarf_attr_integrate, "dwarf_attr_integrate");
  bind(dw.dwarf_begin, "dwarf_begin");
  bind(dw.dwarf_begin_elf, "dwarf_begin_elf");
  bind(dw.dwarf_child, "dwarf_child");
  bind(dw.dwarf_cu_info, "dwarf_cu_info");
  bind(dw.dwarf_diecu, "dwarf_diecu");
  bind(dw.dwarf_end, "dwarf_end");
  bind(dw.dwarf_filesrc, "dwarf_filesrc");
  bind(dw.dwarf_formref_die, "dwarf_formref_die");
  bind(dw.dwarf_formstring, "dwarf_formstring");
  bind(dw.dwarf_formudata, "dwarf_formudata");
  bind(dw.dwarf_get_units, "dwarf_get_units");
  bind(dw.dwarf_getelf, "dwarf_getelf");
  bind(dw.dwarf_getsrc_die, "dwarf_getsrc_die");
  bind(dw.dwarf_getsrcfiles, "dwarf_getsrcfiles");
  bind(dw.dwarf_haspc, "dwarf_haspc");
  bind(dw.dwarf_lineno, "dwarf_lineno");
  bind(dw.dwarf_linesrc, "dwarf_linesrc");
  bind(dw.dwarf_ranges, "dwarf_ranges");
  bind(dw.dwarf_setalt, "dwarf_setalt");
  bind(dw.dwarf_siblingof, "dwarf_siblingof");
  bind(dw.dwarf_tag, "dwarf_tag");
  bind(dw.elf_cntl, "elf_cntl");
  bind(dw.elf_end, "elf_end");
  bind(dw.elf_memory, "elf_memory");
  bind(dw.elf_version, "elf_version");
  if (!complete) {
    dlerror();  // Clears the error, or the program's next dlerror() would report it.
    return std::nullopt;
  }
  dw.elf_version(EV_CURRENT);
  return dw;
}

const Libdw& Dw() { return *Libdw::Load(); }

}  // namespace

const Libdw* Libdw::Load() {
  static const std::optional<Libdw> kLibrary = Open();
  return kLibrary ? &*kLibrary : nullptr;
}

int Die::Tag() const { return Dw().dwarf_tag(&die_); }

Die Die::Unit() const {
  Dwarf_Die unit;
  return Dw().dwarf_diecu(&die_, &unit, nullptr, nullptr) != nullptr ? Die(unit) : *this;
}

std::vector<Die> Die::Children() const {
  const Libdw& dw = Dw();
  std::vector<Die> children;
  Dwarf_Die child;
  for (int end = dw.dwarf_child(&die_, &child); end == 0;
       end = dw.dwarf_siblingof(&child, &child)) {
    children.emplace_back(child);
  }
  return children;
}

bool Die::Has(unsigned attribute) const {
  Dwarf_Attribute value;
  return Dw().dwarf_attr_integrate(&die_, attribute, &value) != nullptr;
}

std::string_view Die::Text(unsigned attribute) const {
  Dwarf_Attribute value;
  const char* text = Dw().dwarf_formstring(Dw().dwarf_attr_integrate(&die_, attribute, &value));
  return text != nullptr ? text : "";
}

std::optional<std::uint64_t> Die::Number(unsigned attribute) const {
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  if (Dw().dwarf_formudata(Dw().dwarf_attr_integrate(&die_, attribute, &value), &number) != 0) {
    return std::nullopt;
  }
  return number;
}

std::optional<Die> Die::Reference(unsigned attribute) const {
  Dwarf_Attribute value;
  Dwarf_Die target;
  if (Dw().dwarf_formref_die(Dw().dwarf_attr_integrate(&die_, attribute, &value), &target) ==
      nullptr) {
    return std::nullopt;
  }
  return Die(target);
}

Die Die::Declaration() const {
  constexpr int kLongestChain = 16;  // A damaged file can hold a cycle.
  Dwarf_Die die = die_;
  for (int step = 0; step < kLongestChain; ++step) {
    Dwarf_Attribute value;
    Dwarf_Die target;
    const bool refers = Dw().dwarf_attr(&die, DW_AT_abstract_origin, &value) != nullptr ||
                        Dw().dwarf_attr(&die, DW_AT_specification, &value) != nullptr ||
                        Dw().dwarf_attr(&die, DW_AT_signature, &value) != nullptr;
    if (!refers || Dw().dwarf_formref_die(&value, &target) == nullptr) break;
    die = target;
  }
  return Die(die);
}

}  // namespace leakgate::symbols
