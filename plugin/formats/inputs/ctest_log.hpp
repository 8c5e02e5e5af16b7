#pragma once

#include <iosfwd>
#include <set>
#include <string>

namespace leakgate::formats {

// For each test of `program` that CTest's log shows to have run, its --gtest_filter or else its
// first argument. Only the commands that leakgate_discover_tests writes count.
std::set<std::string> ReadCTestFilters(std::istream& log, const std::string& program);

}  // namespace leakgate::formats
