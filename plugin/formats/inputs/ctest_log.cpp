#include "formats/inputs/ctest_log.hpp"

#include <algorithm>
#include <istream>

#include "model/values/text.hpp"

namespace leakgate::formats {

CTestRun ReadCTestRun(std::istream& log, const std::string& program) {
  const std::string before = '"' + program + R"(" ")";
  constexpr std::string_view kGoogleTestFlag = "--gtest_filter=";
  constexpr std::string_view kOff = "leakgate: checking is off: this program was built ";
  CTestRun run;
  bool is_programs_output = false;
  for (std::string line; std::getline(log, line);) {
    if (is_programs_output && model::StartsWith(line, kOff)) {
      run.unchecked_build = line.substr(kOff.size(), line.rfind('.') - kOff.size());
    }
    if (!model::StartsWith(line, "Command: ")) continue;
    is_programs_output = model::Contains(line, program + '"') &&
                         !model::Contains(line, R"("--ctest" ")" + program + '"');
    run.has_run |= is_programs_output;
    const std::size_t start = line.find(before);
    if (start == std::string::npos) continue;
    std::string_view words = std::string_view(line).substr(start + before.size());
    const bool is_discovered = (model::StartsWith(words, kGoogleTestFlag) &&
                                model::Contains(words, R"(" "--gtest_also_run_disabled_tests")")) ||
                               model::Contains(words, R"(" "--leakgate_output=)");
    if (!is_discovered) continue;
    // The log escapes no quote, so the first word ends where a flag or an empty word begins.
    words = words.substr(0, std::min(words.find(R"(" "--)"), words.find(R"(" "" ")")));
    run.filters.emplace(model::WithoutPrefix(words, {kGoogleTestFlag}));
  }
  return run;
}

}  // namespace leakgate::formats
