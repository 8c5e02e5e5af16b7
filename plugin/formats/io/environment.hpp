#pragma once

#include <cstdlib>
#include <string_view>

namespace leakgate::formats {

// Empty if it is not set.
inline std::string_view EnvironmentVariable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace leakgate::formats
