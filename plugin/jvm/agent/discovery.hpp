#pragma once

#include <string>

namespace leakgate::jvm {

// Hooks the JVM, if one has been created and is not hooked yet. If a JVM runs that leakgate cannot
// check, returns why. Otherwise returns an empty string.
std::string FindJvm();

}  // namespace leakgate::jvm
