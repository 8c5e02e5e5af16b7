#include "symbols/demangle.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "model/values/function_name.hpp"

namespace leakgate::symbols {

std::string Demangle(std::string_view symbol) {
  std::string name(model::WithoutCloneSuffix(symbol));
  // Without this test a C function called `f` would come out as `float`.
  if (name.rfind("_Z", 0) != 0) return name;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return demangled ? demangled.get() : name;
}

}  // namespace leakgate::symbols
