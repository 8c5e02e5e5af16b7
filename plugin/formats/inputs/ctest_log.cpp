#include "formats/inputs/ctest_log.hpp"

#include <istream>

#include "model/values/text.hpp"

namespace leakgate::formats {

std::set<std::string> ReadCTestFilters(std::istream& log, const std::string& program) {
  const std::string before = '"' + program + R"(" "--gtest_filter=)";
  constexpr std::string_view kAfter = R"(" "--gtest_also_run_disabled_tests")";
  std::set<std::string> filters;
  for (std::string line; std::getline(log, line);) {
    if (!model::StartsWith(line, "Command: ")) continue;
    const std::size_t start = line.find(before);
    if (start == std::string::npos) continue;
    const std::size_t end = line.find(kAfter, start + before.size());
    if (end != std::string::npos) filters.insert(line.substr(0, end).substr(start + before.size()));
  }
  return filters;
}

}  // namespace leakgate::formats
