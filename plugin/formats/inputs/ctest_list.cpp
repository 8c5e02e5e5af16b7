#include "formats/inputs/ctest_list.hpp"

#include <algorithm>

#include "formats/stored/json_fields.hpp"

namespace leakgate::formats {

std::vector<CTestEntry> ParseCTestList(const std::string& text) {
  const std::string source = "CTest's list of tests";
  // A project's CTest scripts can print before the list.
  const std::size_t start = std::min(("\n" + text).find("\n{\n"), text.size());
  const nlohmann::json list = nlohmann::json::parse(text.substr(start), nullptr, false);
  std::vector<CTestEntry> tests;
  for (const JsonFields& fields : JsonFields(list, source, "the list").Objects("tests")) {
    CTestEntry& test = tests.emplace_back();
    test.name = fields.Text("name");
    if (fields.Has("command")) test.command = fields.Texts("command");
    if (!fields.Has("properties")) continue;
    for (const JsonFields& property : fields.Objects("properties")) {
      const std::string name = property.Text("name");
      if (name == "WORKING_DIRECTORY") test.working_directory = property.Text("value");
      if (name == "ENVIRONMENT") test.environment = property.Texts("value");
    }
  }
  return tests;
}

}  // namespace leakgate::formats
