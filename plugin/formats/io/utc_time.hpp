#pragma once

#include <string>

namespace leakgate::formats {

// `2031-05-04T09:30:00Z`
std::string UtcNow();

inline std::string UtcToday() { return UtcNow().substr(0, 10); }

}  // namespace leakgate::formats
