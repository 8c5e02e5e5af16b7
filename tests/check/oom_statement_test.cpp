#include <csignal>

#include "support/subject.hpp"

namespace leakgate::scenarios {
namespace {

TEST(OutOfMemory, CleanStatementsPass) {
  EXPECT_TRUE(Shows(RunOne("out_of_memory", "Clean.*"), 0,
                    {"made 11 of the statement's 11 allocations fail", "6 tests checked"}));
}

TEST(OutOfMemory, ALoopIsTriedAFewTimes) {
  EXPECT_TRUE(Shows(RunOne("out_of_memory", "Loop.*"), 0,
                    {"made 4 of the statement's 1,000,000 allocations"}));
}

TEST(OutOfMemory, ALeakIsShownOnceWithBothStacks) {
  const support::ProcessResult result = RunOne("out_of_memory", "Leaks.*");
  EXPECT_TRUE(Shows(result, 1,
                    {"Leaked 4 bytes in 1 block", "Pair::Pair()",
                     "std::make_unique was made to fail", "Pair::Pair()"}));
  EXPECT_EQ(Occurrences(result.out, "Direct leak"), 1U);
}

TEST(OutOfMemory, WorksInAnOptimisedBuildWithoutDebugData) {
  EXPECT_TRUE(Shows(RunOne("out_of_memory_release", "*.Leaks"), 1, {"5,010 bytes in 2 blocks"}));
  EXPECT_TRUE(Shows(RunOne("out_of_memory_release", "*.UsesMatchers"), 0));
}

TEST(OutOfMemory, TheLastWordsSayHowToRunOnlyThatAllocation) {
  EXPECT_TRUE(Shows(RunOne("out_of_memory", "Ends.ByTerminating"), 128 + SIGABRT,
                    {"operator new fail", "Promise()"}));
  const support::ProcessResult crash = RunOne("out_of_memory", "Ends.ByAFault");
  ASSERT_TRUE(
      Shows(crash, 128 + SIGSEGV,
            {"malloc fail", "Careless()", "--gtest_filter=Ends.ByAFault --leakgate_oom_only="}));
  const std::size_t start = crash.out.rfind('=') + 1;
  const std::string name = crash.out.substr(start, crash.out.find('\n', start) - start);
  EXPECT_TRUE(Shows(RunOne("out_of_memory", "Leaks.*:Ends.*", {{"LEAKGATE_OOM_ONLY", name}}),
                    128 + SIGSEGV, {"has none named " + name, "Careless()"}));
}

TEST(OutOfMemory, WithCheckingOffTheStatementRunsOnce) {
  EXPECT_TRUE(Shows(RunOne("out_of_memory", "Leaks.*:Ends.*", {{"LEAKGATE_ENABLED", "0"}}), 0));
}

}  // namespace
}  // namespace leakgate::scenarios
