#pragma once

#include <iosfwd>
#include <set>
#include <string>

namespace leakgate::formats {

// The --gtest_filter of each test of `program` that CTest's log shows to have run. Only the
// commands that gtest_discover_tests writes count.
std::set<std::string> ReadCTestFilters(std::istream& log, const std::string& program);

}  // namespace leakgate::formats
