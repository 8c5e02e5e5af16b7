#include "symbols/dwarf_names.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "symbols/demangle.hpp"

namespace leakgate::symbols {
namespace {

constexpr int kDeepest = 24;

// How GCC's debug data spells a name, and how the demangler does. Longest first.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kSpellings = {{
    {"long long unsigned int", "unsigned long long"},
    {"short unsigned int", "unsigned short"},
    {"long unsigned int", "unsigned long"},
    {"__int128 unsigned", "unsigned __int128"},
    {"long long int", "long long"},
    {"short int", "short"},
    {"long int", "long"},
    {"operator new []", "operator new[]"},
    {"operator delete []", "operator delete[]"},
}};

std::string NameOf(const Die& die) {
  std::string name(die.Text(DW_AT_name));
  for (const auto& [theirs, ours] : kSpellings) {
    for (std::size_t at = name.find(theirs); at != std::string::npos;
         at = name.find(theirs, at + 1)) {
      name.replace(at, theirs.size(), ours);
    }
  }
  return name;
}

bool IsClass(int tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type;
}

bool IsWrittenInC(const Die& unit) {
  constexpr std::uint64_t kC17 = 0x2c;
  const std::uint64_t language = unit.Number(DW_AT_language).value_or(0);
  return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
         language == DW_LANG_C11 || language == kC17;
}

std::vector<Die> FormalParameters(const Die& function) {
  std::vector<Die> parameters;
  for (const Die& child : function.Children()) {
    const int tag = child.Tag();
    if (tag == DW_TAG_formal_parameter || tag == DW_TAG_unspecified_parameters) {
      parameters.push_back(child);
    } else if (tag == DW_TAG_GNU_formal_parameter_pack) {
      for (const Die& member : child.Children()) parameters.push_back(member);
    }
  }
  return parameters;
}

// A parameter's own `const` is no part of the signature.
std::optional<Die> WithoutQualifiers(std::optional<Die> type) {
  for (int step = 0; type && step < kDeepest; ++step) {
    const int tag = type->Tag();
    if (tag != DW_TAG_const_type && tag != DW_TAG_volatile_type && tag != DW_TAG_typedef) break;
    type = type->Reference(DW_AT_type);
  }
  return type;
}

bool IsConstMember(const Die& function) {
  const std::vector<Die> parameters = FormalParameters(function);
  if (parameters.empty() || !parameters[0].Has(DW_AT_artificial)) return false;
  const std::optional<Die> pointer = WithoutQualifiers(parameters[0].Reference(DW_AT_type));
  const std::optional<Die> object = pointer ? pointer->Reference(DW_AT_type) : std::nullopt;
  return object && object->Tag() == DW_TAG_const_type;
}

}  // namespace

std::string_view LinkageName(const Die& function) {
  const std::string_view name = function.Text(DW_AT_linkage_name);
  return name.empty() ? function.Text(DW_AT_MIPS_linkage_name) : name;
}

const std::string& DwarfNames::FunctionName(const Die& function) {
  const Die origin = function.Reference(DW_AT_abstract_origin).value_or(function);
  const auto [entry, is_new] = names_.try_emplace(origin.position());
  if (is_new) entry->second = Function(origin, 0);
  return entry->second;
}

// NOLINTBEGIN(misc-no-recursion): names nest, and `depth` is bounded.
std::string DwarfNames::Function(const Die& function, int depth) {
  const std::string_view linkage_name = LinkageName(function);
  if (linkage_name.substr(0, 2) == "_Z") return Demangle(linkage_name);

  const Die declaration = function.Declaration();
  std::string name = NameOf(function);
  if (name.empty() || IsWrittenInC(declaration.Unit()) || !DescribesTypes(declaration.Unit())) {
    return name;
  }
  const std::string qualifier = Qualifier(declaration, depth + 1);
  const bool has_c_linkage =
      qualifier.empty() && declaration.Has(DW_AT_external) && name.find('<') == std::string::npos;
  if (has_c_linkage) return name;
  return qualifier + name + Parameters(declaration, depth + 1) +
         (IsConstMember(declaration) ? " const" : "");
}

std::string DwarfNames::Parameters(const Die& function, int depth) {
  std::string list;
  for (const Die& parameter : FormalParameters(function)) {
    if (parameter.Has(DW_AT_artificial)) continue;
    if (!list.empty()) list += ", ";
    list += parameter.Tag() == DW_TAG_unspecified_parameters
                ? "..."
                : TypeName(WithoutQualifiers(parameter.Reference(DW_AT_type)), depth + 1);
  }
  return "(" + list + ")";
}

std::string DwarfNames::Qualifier(const Die& declaration, int depth) {
  const std::optional<Die> parent = ParentOf(declaration);
  if (!parent || depth > kDeepest) return "";
  const int tag = parent->Tag();
  if (tag == DW_TAG_subprogram) return Function(*parent, depth + 1) + "::";
  if (IsClass(tag)) return ClassName(*parent, depth + 1) + "::";
  std::string outer = Qualifier(*parent, depth + 1);
  if (tag != DW_TAG_namespace) return outer;
  const std::string name = NameOf(*parent);
  return outer + (name.empty() ? "(anonymous namespace)" : name) + "::";
}

std::string DwarfNames::ClassName(const Die& type, int depth) {
  const Die declaration = type.Declaration();
  std::string name = NameOf(declaration);
  if (name.empty() || name.rfind("<lambda", 0) == 0) {
    // The number in `{lambda()#2}` is not recorded.
    const std::optional<Die> call = CallOperatorOfLambda(type);
    name = call ? "{lambda" + Parameters(*call, depth + 1) + "}" : "{unnamed type}";
  }
  return Qualifier(declaration, depth + 1) + name;
}

std::string DwarfNames::TypeName(const std::optional<Die>& type, int depth) {
  if (!type) return "void";
  if (depth > kDeepest) return "?";
  const int tag = type->Tag();
  if (IsClass(tag)) return ClassName(*type, depth + 1);
  if (tag == DW_TAG_base_type || tag == DW_TAG_unspecified_type) return NameOf(*type);

  const std::optional<Die> inner = type->Reference(DW_AT_type);
  if (tag == DW_TAG_pointer_type && inner && inner->Tag() == DW_TAG_subroutine_type) {
    return TypeName(inner->Reference(DW_AT_type), depth + 1) + " (*)" +
           Parameters(*inner, depth + 1);
  }
  std::string name = TypeName(inner, depth + 1);
  switch (tag) {
    case DW_TAG_pointer_type:
      return name + "*";
    case DW_TAG_reference_type:
      return name + "&";
    case DW_TAG_rvalue_reference_type:
      return name + "&&";
    case DW_TAG_const_type:
      return name + " const";
    case DW_TAG_volatile_type:
      return name + " volatile";
    case DW_TAG_array_type:
      return name + " []";
    case DW_TAG_subroutine_type:
      return name + " " + Parameters(*type, depth + 1);
    case DW_TAG_ptr_to_member_type:
      return name + " " + TypeName(type->Reference(DW_AT_containing_type), depth + 1) + "::*";
    default:
      return name;
  }
}
// NOLINTEND(misc-no-recursion)

const std::vector<Die>& DwarfNames::ChildrenOf(const Die& die) {
  const auto [entry, is_new] = children_.try_emplace(die.position());
  if (is_new) entry->second = die.Children();
  return entry->second;
}

// Entries do not point at their parents, so walk down from the unit, each time into the last child
// that starts before `die`.
std::optional<Die> DwarfNames::ParentOf(const Die& die) {
  for (Die scope = die.Unit();;) {
    const std::vector<Die>& children = ChildrenOf(scope);
    auto child = std::upper_bound(
        children.begin(), children.end(), die,
        [](const Die& a, const Die& b) { return std::less<>()(a.position(), b.position()); });
    if (child == children.begin()) return std::nullopt;
    if ((--child)->position() == die.position()) return scope;
    scope = *child;
  }
}

std::optional<Die> DwarfNames::CallOperatorOfLambda(const Die& type) {
  for (const Die& member : ChildrenOf(type)) {
    if (member.Text(DW_AT_name).substr(0, 10) == "operator()") return member;
  }
  return std::nullopt;
}

// With -g1 or -gline-tables-only no parameters are recorded, so printing `()` would be wrong.
bool DwarfNames::DescribesTypes(const Die& unit) {
  const std::vector<Die>& children = ChildrenOf(unit);
  return std::any_of(children.begin(), children.end(), [](const Die& child) {
    return child.Tag() != DW_TAG_subprogram && child.Tag() != DW_TAG_variable;
  });
}

}  // namespace leakgate::symbols
