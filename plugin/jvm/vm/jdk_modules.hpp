#pragma once

// Tells which loaded modules belong to the JDK. The JDK's folder is derived from the path of
// libjvm.so, when that library first appears in a stack.

#include <cstdint>
#include <string>

#include "runtime/stack.hpp"

namespace leakgate::jvm {

enum class ModuleRole : std::uint8_t {
  kUnknown,
  kOther,   // The program, a JNI library, or a library that either they or the JDK use.
  kSystem,  // The C and C++ libraries and the allocator, which work for whoever calls them.
  kLoader,
  kLibjvm,
  kLibjava,
  kLibzip,
  kJdk,  // Any other module below the JDK's home.
};

constexpr bool IsJdks(ModuleRole role) { return role >= ModuleRole::kLibjvm; }

// Set once, before runtime::settings.beside_jvm.
inline runtime::Range libjvm_extent;
const std::string& LibjvmPath();

ModuleRole RoleOfModule(runtime::ModuleId module);
bool IsJdkCode(runtime::Address address);
bool IsOwnCode(runtime::Address address);  // Whether it is in libleakgate.so.

void ListJdkModules(runtime::MappedVector<runtime::Range>& extents);

}  // namespace leakgate::jvm
