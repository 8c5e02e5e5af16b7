#include "model/verdicts/baseline_update.hpp"

#include <gtest/gtest.h>

#include <random>

#include "runs.hpp"

namespace leakgate::model {
namespace {

using support::MakeFinding;
using support::MakeReport;
using support::MakeTest;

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
    const Baseline after = Tighten(before, Merge(second, &before));
    for (const ScopeResult& test : first) ASSERT_TRUE(Passes(test, before)) << seed;
    for (const ScopeResult& test : second)
      ASSERT_EQ(Passes(test, after), Passes(test, before)) << seed;
    for (const ScopeResult& test : RandomRun(random))
      ASSERT_LE(Passes(test, after), Passes(test, before)) << seed;
  }
}

}  // namespace
}  // namespace leakgate::model
