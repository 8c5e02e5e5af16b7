// Fresh addresses, and what they cost, under each allocator and under a limit.
#include <csignal>

#include "support/subject.hpp"

namespace leakgate::scenarios {
namespace {

using support::ProcessResult;

ProcessResult RunHeap(const std::string& filter, const Variables& variables = {}) {
  return Execute({Subject("heap"), "--gtest_filter=" + filter}, variables);
}

ProcessResult RunLimited(const std::string& subject, const std::string& filter) {
  return Execute({"sh", "-c", R"(ulimit -v 1048576 && exec "$0" "$1")", Subject(subject),
                  "--gtest_filter=" + filter});
}

class AnyAllocator : public testing::TestWithParam<std::string> {
 protected:
  static Variables Preload() { return {{"LD_PRELOAD", LIBRARY " " + GetParam()}}; }
};
INSTANTIATE_TEST_SUITE_P(, AnyAllocator,
                         testing::Values("", "libjemalloc.so", "libtcmalloc.so", "libmimalloc.so"));

TEST_P(AnyAllocator, GivesNoAddressThatIsPointedTo) {
  EXPECT_TRUE(Shows(RunHeap("Fresh.*", Preload()), 0, {"1 test checked"}));
}

TEST_P(AnyAllocator, LetsNoOldPointerHideALeak) {
  EXPECT_TRUE(Shows(Execute({Subject("stale_test"), "--gtest_filter=Reuse.*"}, Preload()), 1,
                    {"7 tests checked, 7 leaking"}));
}

TEST_P(AnyAllocator, NamesTheStackOfADoubleFree) {
  for (const std::string test : {"SmallTwice", "LargeTwice"}) {
    const ProcessResult result = RunHeap("BadFree." + test, Preload());
    EXPECT_TRUE(Shows(result, 128 + SIGABRT, {"double free detected", "Release(", test}));
  }
}

TEST(Heap, NamesTheStackOfAWildFree) {
  for (const std::string test : {"InsideSmall", "InsideLarge", "Global", "Local"}) {
    const ProcessResult result = RunHeap("BadFree." + test);
    EXPECT_TRUE(Shows(result, 128 + SIGABRT, {"invalid pointer", "Release(", test}));
  }
}

TEST(Heap, TakesLittleMemory) {
  for (const std::string test : {"Scattered*", "Freed*", "Realloc*", "Growing*"}) {
    EXPECT_TRUE(Shows(RunHeap("Memory." + test), 0, {"1 test checked"}));
  }
}

TEST(Heap, ShowsInGlibcsStatistics) {
  EXPECT_TRUE(Shows(RunHeap("Statistics.*"), 0, {"1 test checked"}));
}

TEST(Heap, UnderALimitGivesWayAndSaysSo) {
  EXPECT_TRUE(
      Shows(RunLimited("heap", "Limited.*"), 0, {"used again", "ulimit -v", "1 test checked"}));
  const ProcessResult result = RunLimited("stale_test", "Reuse.*");
  EXPECT_TRUE(Shows(result, 1, {"7 tests checked, 7 leaking"}));
  EXPECT_EQ(Occurrences(result.out, "used again"), 0U);
}

TEST(Heap, OfManyBlocksGivesTheSameVerdicts) {
  const ProcessResult result = RunHeap("LargeHeap.*", {{"LEAKGATE_FAIL_ON", "lost,fd"},
                                                       {"LEAKGATE_DEBUG_SHORTCUTS", "1"},
                                                       {"LEAKGATE_DEBUG_TRACE", "1"}});
  EXPECT_GT(Occurrences(result.out, "the shortcut marked"), 50U);
  EXPECT_TRUE(Shows(result, 1, {"200 tests checked, 50 leaking, 0 skipped, 0 inconclusive.\n"}));
  EXPECT_EQ(Occurrences(result.out, "Leaked 55 bytes in 1 block"), 50U);
}

TEST(Heap, OfManyBlocksIsSearchedByTheShortcut) {
  const ProcessResult result = RunHeap("GrowingMap.*", {{"LEAKGATE_DEBUG_TRACE", "1"}});
  EXPECT_EQ(result.status, 0);
  EXPECT_GT(Occurrences(result.out, "the shortcut marked"), 90U);
}

TEST(Pools, AreTurnedOffUnlessTheUserHasChosen) {
  EXPECT_TRUE(Shows(RunHeap("Pool.*"), 1, {"Leaked 48 bytes", "g_slice_alloc"}));
  EXPECT_TRUE(
      Shows(RunHeap("Switch.*", {{"G_SLICE", "debug-blocks"}}), 0, {"G_SLICE is debug-blocks"}));
}

TEST(ShowHeld, PrintsTheRootAndThePath) {
  EXPECT_TRUE(Shows(RunHeap("Held.*", {{"LEAKGATE_SHOW_HELD", "1"}}), 0,
                    {"Note: Held.ByAnIgnoredBlock left 33 bytes", "Held by an ignored block",
                     "Note: Held.ByAGlobal left", "Held by the global", "registry"}));
}

}  // namespace
}  // namespace leakgate::scenarios
