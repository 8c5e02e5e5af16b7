#include "model/verdicts/verdict.hpp"

#include <gtest/gtest.h>

#include <random>

#include "model/verdicts/baseline_update.hpp"
#include "model/verdicts/merger.hpp"
#include "support/findings.hpp"

namespace leakgate::model {
namespace {

using Reports = std::vector<Report>;
using Tests = std::vector<ScopeResult>;
using support::MakeFinding;
using support::MakeReport;
using support::MakeTest;

Summary MergeAll(const Reports& reports, const Baseline* baseline = nullptr) {
  Merger merger({baseline});
  for (const Report& report : reports) merger.Add(report);
  return std::move(merger).Finish();
}

Summary Merge(const Tests& tests, const Baseline* baseline = nullptr) {
  return MergeAll({MakeReport(tests)}, baseline);
}

Baseline Accepting(const Tests& tests) { return Accept({}, Merge(tests), {}); }

ScopeResult Leaking(const std::string& test, std::uint64_t bytes, std::uint64_t blocks = 1) {
  return MakeTest(test, {MakeFinding("Parse", bytes, blocks)});
}

bool Passes(const ScopeResult& test, const Baseline& baseline) {
  return !Judge(test, &baseline).fails;
}

std::string OnlyDoubt(const Reports& reports) {
  const Summary summary = MergeAll(reports);
  return summary.doubts.size() == 1 ? summary.doubts.front() : "not exactly one doubt";
}

TEST(Verdict, FailsOnlyAboveTheThreshold) {
  ScopeResult test = MakeTest("A.B", {MakeFinding("Small", 40), MakeFinding("Large", 60, 2)});
  test.limits.threshold = 100;
  EXPECT_FALSE(Judge(test).fails);
  test.limits.threshold = 99;
  const Verdict verdict = Judge(test);
  EXPECT_TRUE(verdict.fails);
  EXPECT_EQ(verdict.counted.bytes, 100);
  EXPECT_EQ(verdict.counted.blocks, 3);
  EXPECT_EQ(verdict.groups[0].finding.total.bytes, 60);
}

TEST(Verdict, SmallGroupsDoNotCount) {
  ScopeResult test = MakeTest("A.B", {MakeFinding("Small", 40), MakeFinding("Large", 41)});
  test.limits.stack_threshold = 40;
  EXPECT_EQ(Judge(test).counted.bytes, 41);
}

TEST(Verdict, MergesStacksThatDifferOnlyInTrimmedFrames) {
  ScopeResult test = MakeTest("A.B", {MakeFinding("Parse", 30), MakeFinding("Parse", 30)});
  test.findings[1].frames.back().Edit().line = 99;
  test.limits.stack_threshold = 40;
  EXPECT_EQ(Judge(test).groups.size(), 1);
  EXPECT_EQ(Judge(test).counted.bytes, 60);
  test.findings[1].frames[1].Edit().line = 99;
  EXPECT_EQ(Judge(test).groups.size(), 2);
}

TEST(Verdict, AHandleFailsWhateverTheThreshold) {
  ScopeResult test =
      MakeTest("A.B", {MakeFinding("Pin", 0, 1, Kind::kJni), MakeFinding("Parse", 10)});
  test.limits.threshold = test.limits.stack_threshold = 1000;
  EXPECT_TRUE(Judge(test).fails);
  EXPECT_EQ(Judge(test).counted.bytes, 0);
}

TEST(Verdict, AnEmptyBlockFailsOnlyWithoutAThreshold) {
  ScopeResult test = Leaking("A.B", 0);
  EXPECT_TRUE(Judge(test).fails);
  test.limits.threshold = 1;
  EXPECT_FALSE(Judge(test).fails);
}

TEST(Verdict, NotesFailNothingAndEnterNoBaseline) {
  Tests tests(3, Leaking("A.B", 10));
  tests[0].left_early = true;
  tests[1].kind = ScopeKind::kStartup;
  tests[2].findings[0].kind = Kind::kRetained;
  for (const ScopeResult& test : tests) EXPECT_FALSE(Judge(test).fails);
  EXPECT_TRUE(Accepting(tests).entries.empty());
}

TEST(Verdict, AnInconclusiveCheckFails) {
  ScopeResult test = MakeTest("A.B");
  test.status = CheckStatus::kInconclusive;
  EXPECT_TRUE(Judge(test).fails);
  EXPECT_FALSE(Judge(test).leaks);
}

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
  EXPECT_EQ(Judge(Leaking("A.B", 10), &baseline).groups[0].standing, Standing::kExpired);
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

TEST(Tighten, RemovesAnEntryOnlyIfItsTestsRan) {
  const Baseline baseline = Accepting({Leaking("A.B", 10), Leaking("A.C", 20)});
  Tests not_run(4, MakeTest("A.C"));
  not_run[0].name = "A.Other";
  not_run[1].status = CheckStatus::kSkipped;
  not_run[2].left_early = true;
  not_run[3].limits.fail_on = {Kind::kFd};
  for (const ScopeResult& test : not_run) {
    const Summary summary = Merge({MakeTest("A.B"), test}, &baseline);
    EXPECT_TRUE(summary.fixed.empty());
    EXPECT_TRUE(Passes(Leaking("A.C", 20), Tighten(baseline, summary)));
    EXPECT_FALSE(Passes(Leaking("A.B", 10), Tighten(baseline, summary)));
  }
  const Summary both = Merge({MakeTest("A.B"), MakeTest("A.C")}, &baseline);
  EXPECT_EQ(both.fixed.size(), 1);
  EXPECT_TRUE(Tighten(baseline, both).entries.empty());
}

TEST(Tighten, BlocksLostLaterAreFixedOnlyByARunOfAllTheTests) {
  ScopeResult later = Leaking("A.B", 10);
  later.lost_later = true;
  const Baseline baseline = Accepting({MakeTest("A.B"), later});
  Report report = MakeReport({MakeTest("A.B")});
  EXPECT_TRUE(Tighten(baseline, MergeAll({report})).entries.empty());
  report.process.filter = "A.B";
  EXPECT_EQ(Tighten(baseline, MergeAll({report})).entries.size(), 1);
}

TEST(Tighten, ALeakThatIsFoundLateIsNotFixed) {
  ScopeResult later = Leaking("A.B", 10);
  later.lost_later = true;
  const Baseline baseline = Accepting({Leaking("A.B", 10)});
  EXPECT_TRUE(Passes(later, baseline));
  EXPECT_TRUE(Passes(Leaking("A.B", 10), Tighten(baseline, Merge({MakeTest("A.B"), later}))));
}

Tests RandomRun(std::mt19937& random) {
  Tests tests;
  for (const char* name : {"A.A", "A.B", "A.C", "A.C"}) {
    if (random() % 4 == 0) continue;
    ScopeResult& test = tests.emplace_back(MakeTest(name));
    for (const char* function : {"Parse", "Load"}) {
      if (random() % 2 == 0)
        test.findings.push_back(MakeFinding(function, 1 + random() % 4, 1 + random() % 3));
    }
  }
  return tests;
}

TEST(Tighten, ChangesNoVerdictOfItsRunAndAdmitsNothingNew) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const Tests first = RandomRun(random);
    const Tests second = RandomRun(random);
    const Baseline before = Accepting(first);
    const Baseline after = Tighten(before, Merge(second));
    for (const ScopeResult& test : first) ASSERT_TRUE(Passes(test, before)) << seed;
    for (const ScopeResult& test : second)
      ASSERT_EQ(Passes(test, after), Passes(test, before)) << seed;
    for (const ScopeResult& test : RandomRun(random))
      ASSERT_LE(Passes(test, after), Passes(test, before)) << seed;
  }
}

TEST(Merger, OneBugInManyTestsAndRoundsIsOneCause) {
  const Summary summary =
      Merge({Leaking("A.B", 10), Leaking("A.B", 12), Leaking("A.C", 5), MakeTest("A.D")});
  ASSERT_EQ(summary.causes.size(), 1);
  EXPECT_EQ(summary.causes[0].scopes.size(), 2);
  EXPECT_EQ(summary.causes[0].total.bytes, 17);
  EXPECT_EQ(summary.causes[0].reproduce,
            (std::vector<std::string>{"/build/app_test", "--gtest_filter=A.B"}));
  EXPECT_EQ(CountTests(summary, CheckStatus::kChecked), 3);
  EXPECT_TRUE(summary.doubts.empty());
}

TEST(Merger, JudgesARunThatOnlyReported) {
  ScopeResult test = Leaking("A.B", 10);
  test.limits.fail_on = {};
  EXPECT_FALSE(Judge(test).fails);
  EXPECT_TRUE(HasFailingCause(Merge({test})));
}

TEST(Merger, DoubtsWhatWasNotChecked) {
  Reports reports(4, MakeReport({MakeTest("A.B")}));
  reports[0].finished = false;
  reports[0].running = "A.C";
  reports[1].process.enabled = false;
  reports[2].error = "the hooks are bypassed";
  reports[3].scopes[0].status = CheckStatus::kInconclusive;
  reports[3].scopes[0].reason = "a thread did not stop";
  EXPECT_EQ(OnlyDoubt({reports[0]}),
            "report.json: app_test crashed, was killed or exited early, while running A.C");
  EXPECT_EQ(OnlyDoubt({reports[1]}),
            "report.json: checking was turned off in app_test (enabled=0)");
  EXPECT_EQ(OnlyDoubt({reports[2]}),
            "report.json: app_test was not checked: the hooks are bypassed");
  EXPECT_EQ(OnlyDoubt({reports[3]}),
            "report.json: the check of A.B was inconclusive: a thread did not stop");
  EXPECT_EQ(OnlyDoubt({}), "there are no reports");
  EXPECT_EQ(OnlyDoubt({MakeReport({})}),
            "the reports list no test; a filter may have matched nothing");
}

TEST(Merger, AnotherProgramsShardDoesNotStandInForAMissingOne) {
  Reports reports(3, MakeReport({MakeTest("A.B")}));
  reports[0].process.shard = {0, 2};
  reports[1].process.shard = {1, 2};
  reports[1].process.program = "/another/machine/app_test";
  reports[2].process.shard = {1, 2};
  reports[2].process.program = "/build/other_test";
  EXPECT_EQ(OnlyDoubt(reports), "no report from shard 1 of 2 (counted from 1) of other_test");
}

}  // namespace
}  // namespace leakgate::model
