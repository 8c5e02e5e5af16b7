#include "model/verdicts/merger.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "runs.hpp"

namespace leakgate::model {
namespace {

using support::MakeReport;
using support::MakeTest;

std::string OnlyDoubt(const Reports& reports) {
  const Summary summary = MergeAll(reports);
  return summary.doubts.size() == 1 ? summary.doubts.front() : "not exactly one doubt";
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
