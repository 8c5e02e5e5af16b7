#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "symbols/class_layout.hpp"
#include "symbols/dwarf_names.hpp"
#include "symbols/libdw.hpp"

namespace leakgate::symbols {

// The type of `entry`, without its typedefs and qualifiers.
std::optional<Die> PlainTypeOf(const Die& entry);

// Finds the classes of a compilation unit by name. A unit is indexed when it is first asked about.
class DwarfClasses {
 public:
  explicit DwarfClasses(DwarfNames& names) : names_(names) {}

  // As in Symbolizer.
  const std::vector<ClassLayout>& Named(const Die& unit, const std::string& name);

 private:
  using Index = std::unordered_multimap<std::string_view, Die>;

  const Index& IndexOf(const Die& unit);
  // `outer` is where the object of class `type` lies in the layout.
  void AddMembers(const Die& type, const ClassLayout::Member& outer, int depth,
                  ClassLayout& layout);
  void AddMember(std::optional<Die> type, ClassLayout::Member member, int depth,
                 ClassLayout& layout);

  DwarfNames& names_;
  std::unordered_map<const void*, Index> indexes_;
  std::map<std::pair<const void*, std::string>, std::vector<ClassLayout>> layouts_;
};

}  // namespace leakgate::symbols
