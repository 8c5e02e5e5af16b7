// Checks beside threads that wait, that ignore signals or that a debugger traces.
#include <gtest/gtest.h>

#include <string>

#include "support/subject.hpp"

namespace leakgate::scenarios {
namespace {

TEST(Debugger, RunsChecksWithThreadsWithoutStopping) {
  EXPECT_TRUE(Shows(Execute({"gdb", "-batch", "-return-child-result", "-ex", "run", "--args",
                             Subject("roots"), "--gtest_filter=Root.*Stack*"}),
                    1, {"10 tests checked, 5 leaking, 0 skipped, 0 inconclusive."}));
}

TEST(Threads, NeverNoticeACheck) {
  EXPECT_TRUE(
      Shows(Execute({Subject("waiting"), "--gtest_filter=-Deaf.*"}), 0, {"8 tests checked"}));
}

TEST(Threads, OneThatCannotBeStoppedMakesALeakInconclusive) {
  const auto run = [](const std::string& test) {
    return Execute({Subject("waiting"), "--leakgate_timeout=1", "--gtest_filter=Deaf." + test});
  };
  EXPECT_TRUE(
      Shows(run("SpinsBesideALeak"), 1,
            {"inconclusive", "\"deaf\"", "FAILED  ] Deaf.SpinsBesideALeak", "1 inconclusive"}));
  EXPECT_TRUE(Shows(run("SpinsBesideACleanTest"), 0, {"1 test checked"}));
  EXPECT_TRUE(Shows(run("SleepsBesideALeak"), 1, {"Leaked 16 bytes", "0 inconclusive"}));
}

#ifdef __x86_64__
TEST(Threads, OneThatCannotBeStoppedHoldsWhatIsInItsRegisters) {
  EXPECT_TRUE(
      Shows(Execute({Subject("waiting"), "--gtest_filter=Deaf.*Register"}), 0, {"1 test checked"}));
}
#endif

}  // namespace
}  // namespace leakgate::scenarios
