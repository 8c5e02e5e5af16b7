#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace leakgate::cli {

using PerfCounters = std::map<std::string, std::uint64_t, std::less<>>;

// The numbers in HotSpot's hsperfdata file, by name. Empty until the JVM has set the file up.
PerfCounters ReadPerfCounters(std::string_view file);

}  // namespace leakgate::cli
