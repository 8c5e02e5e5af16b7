#include "formats/io/ctest_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <utility>

#include "formats/io/environment.hpp"
#include "formats/io/text_file.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

constexpr std::string_view kZeroByte{"\0", 1};

// It has a file for each test with this command: the name, the directory and the variables.
std::filesystem::path FolderOfCommand(const std::vector<std::string>& command,
                                      const std::filesystem::path& folder) {
  return folder /
         std::to_string(std::hash<std::string>()(fmt::to_string(fmt::join(command, kZeroByte))));
}

bool IsInEnvironment(std::string_view setting) {
  const std::string name(setting.substr(0, setting.find('=')));
  return setting == fmt::format("{}={}", name, EnvironmentVariable(name.c_str()));
}

}  // namespace

void StoreCTestNames(const std::vector<CTestEntry>& tests, const std::string& folder) {
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const CTestEntry& test = tests[index];
    if (test.command.empty()) continue;
    const std::filesystem::path place = FolderOfCommand(test.command, folder);
    std::filesystem::create_directories(place);
    std::ofstream file(place / std::to_string(index));
    file << test.name << kZeroByte << test.working_directory;
    for (const std::string& setting : test.environment) file << kZeroByte << setting;
    if (!file.flush()) throw model::InputError(place.string() + ": cannot be written");
  }
}

std::string FindCTestName(const std::vector<std::string>& command, const std::string& folder) {
  // The test that has the most of its variables set and the fewest unset fits best.
  std::pair<std::ptrdiff_t, std::string> best;
  std::error_code absent;
  for (const auto& file :
       std::filesystem::directory_iterator(FolderOfCommand(command, folder), absent)) {
    const std::string bytes = ReadFileBytes(file.path());
    const std::vector<std::string_view> fields = model::Split(bytes, '\0');
    if (fields.size() < 2 || !std::filesystem::equivalent(fields[1], ".", absent)) continue;
    const std::ptrdiff_t set = std::count_if(fields.begin() + 2, fields.end(), IsInEnvironment);
    const std::ptrdiff_t unset = fields.end() - fields.begin() - 2 - set;
    const std::pair fit{unset - set, std::string(fields[0])};
    if (best.second.empty() || fit < best) best = fit;
  }
  return best.second;
}

}  // namespace leakgate::formats
