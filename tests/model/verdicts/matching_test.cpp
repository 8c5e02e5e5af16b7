#include "model/verdicts/matching.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "model/stacks/fingerprint.hpp"
#include "runs.hpp"

namespace leakgate::model {
namespace {

using support::MakeTest;

Finding LeakThrough(std::vector<std::string> functions, std::uint64_t bytes = 10) {
  Finding finding = support::MakeFinding("", bytes);
  functions.emplace_back("A_B_Test::TestBody()");
  finding.frames = support::TestStack(functions);
  return finding;
}

Report InBuild(const std::string& build, const Tests& tests) {
  Report report = support::MakeReport(tests);
  report.process.build = build;
  return report;
}

bool GatePasses(const Report& report, const Baseline& baseline) {
  const Summary summary = MergeAll({report}, &baseline);
  return !HasFailingCause(summary) && summary.fixed.empty();
}

// Release has lost frames at random, and some of its blocks are smaller or gone.
std::array<Report, 2> RandomBuilds(std::mt19937& random) {
  Tests debug = {MakeTest("A.A"), MakeTest("A.B"), MakeTest("A.C")};
  Tests release = debug;
  for (int leak = 0; leak < 8; ++leak) {
    std::vector<std::string> all;
    std::vector<std::string> kept;
    for (std::size_t depth = random() % 5; depth > 0; --depth) {
      all.push_back("f" + std::to_string(random() % 6) + "()");
      if (random() % 2 == 0) kept.push_back(all.back());
    }
    const std::size_t test = random() % debug.size();
    debug[test].findings.push_back(LeakThrough(all));
    if (random() % 8 != 0) release[test].findings.push_back(LeakThrough(kept, 9 + random() % 2));
  }
  return {InBuild("gcc -g", debug), InBuild("gcc", release)};
}

TEST(OtherBuilds, NoUpdateFromOneBreaksTheOther) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const std::array<Report, 2> builds = RandomBuilds(random);
    Baseline baseline = Accept({}, MergeAll({builds[seed % 2]}), {});
    ASSERT_TRUE(seed % 2 != 0 || GatePasses(builds[1], baseline)) << seed;
    baseline = Accept(baseline, MergeAll({builds[1 - seed % 2]}, &baseline), {});
    for (int step = 0; step < 4; ++step) {
      const Summary run = MergeAll({builds[random() % 2]}, &baseline);
      baseline = random() % 2 == 0 ? Tighten(baseline, run) : Accept(baseline, run, {});
      for (const Report& build : builds)
        ASSERT_FALSE(HasFailingCause(MergeAll({build}, &baseline))) << seed;
    }
    Report worse = builds[0];
    worse.scopes.push_back(MakeTest("A.New", {LeakThrough({"f0()", "New()"})}));
    ASSERT_FALSE(GatePasses(worse, baseline)) << seed;
  }
}

TEST(OtherBuilds, InTheSameBuildAnotherCallerIsNew) {
  const Baseline baseline =
      Accepting({MakeTest("A.B", {LeakThrough({"a()", "b()", "c()", "Open()"})})});
  EXPECT_FALSE(Passes(MakeTest("A.B", {LeakThrough({"a()", "b()", "c()", "Probe()"})}), baseline));
  EXPECT_FALSE(Passes(MakeTest("A.B", {LeakThrough({"a()", "b()", "c()"}, 9)}), baseline));
  EXPECT_FALSE(Passes(MakeTest("A.New", {LeakThrough({"a()", "b()", "c()"})}), baseline));
}

TEST(Matching, AStackThatIsCutShortVouchesForNoNewTest) {
  Finding cut = LeakThrough({"a()", "b()"});
  cut.frames.resize(3);
  const Baseline baseline = Accepting({MakeTest("A.B", {cut})});
  EXPECT_TRUE(Passes(MakeTest("A.B", {cut}), baseline));
  EXPECT_FALSE(Passes(MakeTest("A.New", {cut}), baseline));
}

TEST(Matching, AnEntryCanStandForAnyCallers) {
  Baseline baseline;
  BaselineEntry& entry = baseline.entries[FingerprintOfCause(Kind::kLost, {"a", "..."})];
  entry.frames = {"a", "..."};
  entry.caps["A.B@app_test"].amount = {20, 2};
  ScopeResult test = MakeTest("A.B", {LeakThrough({"a()", "b()"}), LeakThrough({"a()", "c()"})});
  baseline = Accept(baseline, Merge({test}, &baseline), {});
  EXPECT_EQ(baseline.entries.size(), 1);
  EXPECT_TRUE(Passes(test, baseline));
  test.findings.push_back(LeakThrough({"a()"}, 1));
  EXPECT_FALSE(Passes(test, baseline));
}

TEST(Renames, AreFoundAmongManyOfOneSizeInOneTest) {
  const auto test = [](const std::string& prefix) {
    ScopeResult result = MakeTest("A.B");
    for (int index = 0; index < 500; ++index)
      result.findings.push_back(
          LeakThrough({prefix + "()", "Caller" + std::to_string(index) + "()"}));
    return result;
  };
  const Baseline baseline = Accepting({test("Old")});
  const Summary summary = Merge({test("New")}, &baseline);
  ASSERT_EQ(summary.causes.size(), 500);
  for (const Cause& cause : summary.causes)
    ASSERT_EQ(cause.former_names, (std::vector<std::string>{"Old", cause.names.back()}));
}

}  // namespace
}  // namespace leakgate::model
