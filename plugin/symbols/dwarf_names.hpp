#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "symbols/libdw.hpp"

namespace leakgate::symbols {

// Empty if the debug data has none.
std::string_view LinkageName(const Die& function);

// GCC records no mangled name for a function with internal linkage, and once it is inlined there
// is no symbol either. This spells such a name from the scopes around it, as the demangler would.
class DwarfNames {
 public:
  const std::string& FunctionName(const Die& function);
  std::string NameOfType(const std::optional<Die>& type) { return TypeName(type, 0); }
  std::optional<Die> ParentOf(const Die& die);

 private:
  // `depth` bounds the recursion, since a damaged file can hold a cycle.
  std::string Function(const Die& function, int depth);
  std::string Parameters(const Die& function, int depth);
  std::string Qualifier(const Die& declaration, int depth);
  std::string ClassName(const Die& type, int depth);
  std::string TypeName(const std::optional<Die>& type, int depth);

  const std::vector<Die>& ChildrenOf(const Die& die);
  std::optional<Die> CallOperatorOfLambda(const Die& type);
  bool DescribesTypes(const Die& unit);

  std::unordered_map<const void*, std::vector<Die>> children_;
  std::unordered_map<const void*, std::string> names_;
};

}  // namespace leakgate::symbols
