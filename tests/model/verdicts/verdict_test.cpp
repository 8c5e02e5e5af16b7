#include "model/verdicts/verdict.hpp"

#include <gtest/gtest.h>

#include "runs.hpp"

namespace leakgate::model {
namespace {

using support::MakeFinding;
using support::MakeTest;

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

}  // namespace
}  // namespace leakgate::model
