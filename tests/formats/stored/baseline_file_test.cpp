#include "formats/stored/baseline_file.hpp"

#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include "model/stacks/fingerprint.hpp"
#include "model/values/input_error.hpp"
#include "support/findings.hpp"

namespace leakgate::formats {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string BaselineWith(const std::string& members) {
  return R"({"format": "leakgate-baseline", "version": 1, "accepted": [{"kind": "lost", "frames": ["f"], )" +
         members + "}]}";
}

TEST(BaselineFile, ACauseWithANumberedTestBodyStillMatches) {
  const auto accepts = [](const std::string& stored, const model::Stack& frames) {
    const std::string text =
        R"({"format": "leakgate-baseline", "version": 1, "accepted": [{"kind": "lost", "caps": {}, "frames": [)" +
        stored + "]}]}";
    return ParseBaseline(text, "leaks.json")
               .entries.count(model::Fingerprint(model::Kind::kLost, frames)) == 1;
  };
  const model::Frame body = support::MakeFrame("DOCTEST_ANON_FUNC_21()");
  EXPECT_TRUE(accepts(R"("Load", "DOCTEST_ANON_FUNC_19", "doctest::Context::run")",
                      {support::HookFrame(), support::MakeFrame("Load()"), body}));
  EXPECT_TRUE(
      accepts(R"("DOCTEST_ANON_FUNC_19", "doctest::Context::run")", {support::HookFrame(), body}));
}

TEST(BaselineFile, CombinesTheSameCauseFromTwoBranches) {
  const model::Baseline baseline =
      ParseBaseline(BaselineWith(R"("caps": {"A.B": {"bytes": 1, "blocks": 1}}},
      {"kind": "lost", "frames": ["f"], "caps": {"A.C": {"bytes": 2, "blocks": 1}})"),
                    "leaks.json");
  ASSERT_EQ(baseline.entries.size(), 1);
  EXPECT_EQ(baseline.entries.begin()->second.caps.size(), 2);
}

TEST(BaselineFile, AnErrorNamesTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {BaselineWith(R"("expiry": "2030-01-01", "caps": {})"),
       R"("expiry" in entry 1 of accepted is not one of)"},
      {BaselineWith(R"("expires": "1/2/2030", "caps": {})"), "YYYY-MM-DD"},
      {BaselineWith(R"("caps": {"A.B": {"bytes": -1, "blocks": 1}})"),
       R"("bytes" in A.B must be a whole number)"},
      {"{\n<<<<<<< HEAD\n", "leaks.json:2: the baseline has an unresolved merge conflict"},
      {BaselineWith(R"("caps": {"A.B": {"blocks": 1}})"), "blocks_only"},
      {R"({"format": "leakgate-baseline", "version": 2, "known_tests": ["A.B"]})", "hexadecimal"},
      {R"({"format": "leakgate-baseline", "version": 4})", "upgrade leakgate"},
      {"[]", "not a leakgate baseline"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&each] { ParseBaseline(each.first, "leaks.json"); },
                ThrowsMessage<model::InputError>(HasSubstr(each.second)));
  }
}

}  // namespace
}  // namespace leakgate::formats
