#pragma once

#include <string>

namespace leakgate::symbols {

// What an executable's sections show of how it was compiled: "gcc" or "clang", then " -g" if it has
// debug data, then " -O" if that describes optimised code. Empty if the file cannot be read.
std::string BuildName(const std::string& path);

}  // namespace leakgate::symbols
