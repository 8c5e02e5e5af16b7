#include "symbols/dwarf_classes.hpp"

#include <algorithm>

#include "model/values/text.hpp"

namespace leakgate::symbols {
namespace {

bool IsClassOrStruct(const Die& type) {
  return type.Tag() == DW_TAG_class_type || type.Tag() == DW_TAG_structure_type;
}

// A unit that only declares a class has no size for it, and no members.
bool IsDefinedClass(const std::optional<Die>& type) {
  return type && IsClassOrStruct(*type) && type->Has(DW_AT_byte_size);
}

// 0 if unknown.
std::uint64_t ElementsOf(const Die& array) {
  std::uint64_t count = 1;
  for (const Die& dimension : array.Children()) {
    const std::optional<std::uint64_t> last = dimension.Number(DW_AT_upper_bound);
    count *= last ? *last + 1 : dimension.Number(DW_AT_count).value_or(0);
  }
  return count;
}

}  // namespace

std::optional<Die> PlainTypeOf(const Die& entry) {
  constexpr int kMostAliases = 32;
  std::optional<Die> type = entry.Reference(DW_AT_type);
  for (int count = 0; type && count < kMostAliases; ++count) {
    const int tag = type->Tag();
    if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type)
      return type;
    type = type->Reference(DW_AT_type);
  }
  return std::nullopt;
}

const DwarfClasses::Index& DwarfClasses::IndexOf(const Die& unit) {
  const auto [index, is_new] = indexes_.try_emplace(unit.position());
  for (std::vector<Die> scopes(is_new ? 1 : 0, unit); !scopes.empty();) {
    const Die scope = scopes.back();
    scopes.pop_back();
    for (const Die& child : scope.Children()) {
      const int tag = child.Tag();
      const std::string_view name = child.Text(DW_AT_name);
      if (IsClassOrStruct(child) || tag == DW_TAG_typedef)
        index->second.emplace(name.substr(0, name.find('<')), child);
      // Most of a unit describes the standard library, whose insides explain nothing to a user.
      if ((tag == DW_TAG_namespace && name != "std") || IsClassOrStruct(child) ||
          tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) {
        scopes.push_back(child);
      }
    }
  }
  return index->second;
}

// NOLINTBEGIN(misc-no-recursion): classes nest, and `depth` is bounded.
void DwarfClasses::AddMember(std::optional<Die> type, ClassLayout::Member member, int depth,
                             ClassLayout& layout) {
  std::uint64_t count = 1;
  if (type->Tag() == DW_TAG_array_type) {
    count = ElementsOf(*type);
    member.name += "[]";
    type = PlainTypeOf(*type);
    if (!type) return;
  }
  member.is_pointer = type->Tag() == DW_TAG_pointer_type;
  member.type = names_.NameOfType(member.is_pointer ? PlainTypeOf(*type) : type);
  member.size = count * type->Number(DW_AT_byte_size).value_or(sizeof(void*));
  if (count == 1 && IsDefinedClass(type) && !model::StartsWith(member.type, "std::")) {
    AddMembers(*type, member, depth + 1, layout);
  } else {
    layout.members.push_back(std::move(member));
  }
}

void DwarfClasses::AddMembers(const Die& type, const ClassLayout::Member& outer, int depth,
                              ClassLayout& layout) {
  constexpr int kDeepestNesting = 8;
  if (depth > kDeepestNesting) return;
  const bool is_whole_object = outer.name.empty();
  for (const Die& child : type.Children()) {
    const int tag = child.Tag();
    if (tag == DW_TAG_subprogram && is_whole_object) {
      const std::string& method = layout.methods.emplace_back(child.Text(DW_AT_name));
      layout.has_virtual_destructor |=
          child.Has(DW_AT_virtuality) && model::StartsWith(method, "~");
    }
    if (tag != DW_TAG_member && tag != DW_TAG_inheritance) continue;
    // A static member has no offset, and that of a virtual base is no plain number.
    const std::optional<std::uint64_t> offset = child.Number(DW_AT_data_member_location);
    const std::optional<Die> inner = PlainTypeOf(child);
    if (!offset || !inner || child.Has(DW_AT_artificial)) continue;

    ClassLayout::Member member = outer;
    member.offset += *offset;
    if (tag == DW_TAG_inheritance) {
      member.is_inherited |= is_whole_object;
      if (is_whole_object) layout.bases.push_back(names_.NameOfType(inner));
      AddMembers(*inner, member, depth + 1, layout);
      continue;
    }
    if (is_whole_object) member.declaring_class = names_.NameOfType(type);
    member.name.append(is_whole_object ? "" : ".").append(child.Text(DW_AT_name));
    AddMember(inner, std::move(member), depth, layout);
  }
}
// NOLINTEND(misc-no-recursion)

const std::vector<ClassLayout>& DwarfClasses::Named(const Die& unit, const std::string& name) {
  const auto [known, is_new] = layouts_.try_emplace({unit.position(), name});
  std::vector<ClassLayout>& layouts = known->second;
  if (!is_new) return layouts;
  for (auto [entry, end] = IndexOf(unit).equal_range(name); entry != end; ++entry) {
    const Die& named = entry->second;
    const std::optional<Die> type = named.Tag() == DW_TAG_typedef ? PlainTypeOf(named) : named;
    if (!IsDefinedClass(type)) continue;
    ClassLayout layout;
    layout.name = names_.NameOfType(type);
    layout.size = type->Number(DW_AT_byte_size).value_or(0);
    AddMembers(*type, {}, 0, layout);
    // C's `typedef struct { ... } Name`.
    if (!type->Has(DW_AT_name)) {
      layout.name = name;
      for (ClassLayout::Member& member : layout.members) member.declaring_class = name;
    }
    const auto is_same = [&layout](const ClassLayout& other) { return other.name == layout.name; };
    if (std::none_of(layouts.begin(), layouts.end(), is_same)) layouts.push_back(std::move(layout));
  }
  return layouts;
}

}  // namespace leakgate::symbols
