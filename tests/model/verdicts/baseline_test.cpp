#include "model/verdicts/baseline.hpp"

#include <gtest/gtest.h>

#include "runs.hpp"

namespace leakgate::model {
namespace {

using support::MakeFinding;
using support::MakeTest;

TEST(Baseline, OneByteOrBlockMoreFails) {
  const Baseline baseline = Accepting({Leaking("A.Small", 10, 2), Leaking("A.Large", 500, 5)});
  EXPECT_TRUE(Passes(Leaking("A.Small", 10, 2), baseline));
  EXPECT_FALSE(Passes(Leaking("A.Small", 11, 2), baseline));
  EXPECT_FALSE(Passes(Leaking("A.Small", 9, 3), baseline));
  EXPECT_TRUE(Passes(Leaking("A.Renamed", 500, 5), baseline));
  EXPECT_FALSE(Passes(Leaking("A.Renamed", 500, 6), baseline));
}

TEST(Baseline, ACapCoversAllTheStacksOfItsCause) {
  ScopeResult test = MakeTest("A.B", {MakeFinding("Parse", 10), MakeFinding("Parse", 10)});
  test.findings[1].frames[2].Edit().line = 99;
  EXPECT_FALSE(Passes(test, Accepting({Leaking("A.B", 10)})));
  EXPECT_TRUE(Passes(test, Accepting({test})));
}

TEST(Baseline, AcceptedBytesDoNotUseUpTheThresholdButGrowthFails) {
  ScopeResult test = MakeTest("A.B", {MakeFinding("Large", 5000), MakeFinding("Small", 10)});
  test.limits.threshold = 100;
  const Baseline baseline = Accepting({test});
  test.findings.push_back(MakeFinding("New", 50));
  EXPECT_TRUE(Passes(test, baseline));
  test.findings[1].total = {20, 2};
  EXPECT_FALSE(Passes(test, baseline));
}

TEST(Baseline, HoldsThroughItsLastDay) {
  Baseline baseline = Accept({}, Merge({Leaking("A.B", 10)}), {"vendor bug", "2030-06-30"});
  baseline.today = "2030-06-30";
  EXPECT_TRUE(Passes(Leaking("A.B", 10), baseline));
  baseline.today = "2030-07-01";
  const BaselineIndex index(baseline);
  EXPECT_EQ(Judge(Leaking("A.B", 10), &index).groups[0].standing, Standing::kExpired);
  EXPECT_TRUE(Passes(Leaking("A.B", 10),
                     Accept(baseline, Merge({Leaking("A.B", 10)}), {"", "2031-01-01"})));
}

TEST(Baseline, AcceptingAgainKeepsReasonsAndTestsThatDidNotRun) {
  const Baseline first = Accept({}, Merge({Leaking("A.B", 10), Leaking("A.C", 20)}), {"old", ""});
  const Summary run = Merge({Leaking("A.B", 10)});
  const BaselineEntry entry = Accept(first, run, {"new", ""}).entries.begin()->second;
  EXPECT_EQ(entry.reason, "old");
  EXPECT_EQ(entry.caps.size(), 2);
  EXPECT_EQ(Prune(first, run).entries.begin()->second.caps.size(), 1);
}

TEST(Baseline, KnowsATestToBeCleanOnlyIfItWasChecked) {
  Tests tests = {Leaking("A.Old", 10), MakeTest("A.Clean"), MakeTest("A.Skipped"),
                 MakeTest("A.Failed")};
  tests[2].status = CheckStatus::kSkipped;
  tests[3].left_early = true;
  const Baseline baseline = Accepting(tests);
  EXPECT_FALSE(Passes(Leaking("A.Clean", 1), baseline));
  EXPECT_TRUE(Passes(Leaking("A.Skipped", 1), baseline));
  EXPECT_TRUE(Passes(Leaking("A.Failed", 1), baseline));
  EXPECT_TRUE(Passes(Leaking("A.Clean", 1), Prune(baseline, Merge({tests[0]}))));
}

TEST(Baseline, TwoRenamedCausesOfOneSizeKeepTheirOwnReasons) {
  const auto test = [](const std::string& allocator) {
    ScopeResult result = MakeTest("A.B", {MakeFinding("Load", 10), MakeFinding("Save", 10)});
    for (Finding& finding : result.findings) {
      finding.frames.insert(finding.frames.begin() + 1, support::InModule(allocator, "app_test"));
    }
    return result;
  };
  Baseline baseline = Accepting({test("Old")});
  for (auto& [fingerprint, entry] : baseline.entries) entry.reason = entry.frames.back();
  baseline = FollowRenames(baseline, Merge({test("New")}));
  ASSERT_EQ(baseline.entries.size(), 2);
  for (const auto& [fingerprint, entry] : baseline.entries) {
    EXPECT_EQ(entry.frames, (std::vector<std::string>{"New", entry.reason}));
  }
}

TEST(Baseline, TheHashThatFormat2StoresNeverChanges) {
  EXPECT_EQ(KnownScopes::HashOf("Cipher.RoundTrip@cipher_test"), 0x27E34DF8U);
}

TEST(Date, FollowsTheCalendar) {
  EXPECT_TRUE(IsDate("2028-02-29"));
  for (const char* text :
       {"2027-02-29", "2027-13-01", "2027-00-10", "2027-1-1", "01/02/2027", ""}) {
    EXPECT_FALSE(IsDate(text)) << text;
  }
}

}  // namespace
}  // namespace leakgate::model
