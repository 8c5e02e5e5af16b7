#include "model/values/java_class.hpp"

#include <algorithm>
#include <array>

#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

constexpr std::string_view kPrimitiveLetters = "ZCFDBSIJ";
constexpr std::array<std::string_view, 8> kPrimitives = {"boolean", "char",  "float", "double",
                                                         "byte",    "short", "int",   "long"};

std::string_view ElementClass(std::string_view name) { return name.substr(0, name.find('[')); }

}  // namespace

std::string JavaClassName(std::string_view internal_name) {
  const std::size_t dimensions =
      std::min(internal_name.find_first_not_of('['), internal_name.size());
  std::string_view element = internal_name.substr(dimensions);
  if (dimensions > 0 && element.size() == 1 && Contains(kPrimitiveLetters, element)) {
    element = kPrimitives[kPrimitiveLetters.find(element)];
  } else if (dimensions > 0 && StartsWith(element, "L") && EndsWith(element, ";")) {
    element = element.substr(1, element.size() - 2);
  }
  // No identifier starts with a digit, so that is a hidden class's address.
  const std::size_t last = element.find_last_of("/+");
  if (last != std::string_view::npos && element.find_first_of("0123456789", last) == last + 1)
    element = element.substr(0, last);
  std::string name(element);
  std::replace(name.begin(), name.end(), '/', '.');
  for (std::size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

bool IsJdkClass(std::string_view name) {
  return StartsWithAny(name, {"java.", "javax.", "jdk.", "sun."}) ||
         std::count(kPrimitives.begin(), kPrimitives.end(), ElementClass(name)) > 0;
}

bool IsCollectionNode(std::string_view name) {
  return StartsWith(name, "java.util.") &&
         IsAnyOf(ElementClass(name.substr(name.rfind('$') + 1)),
                 {"Node", "Entry", "TreeNode", "TreeBin", "ForwardingNode", "Index", "HeadIndex"});
}

}  // namespace leakgate::model
