// The listener installs itself, and can be turned off.
#include <gtest/gtest.h>

#include "support/subject.hpp"

namespace leakgate::scenarios {
namespace {

TEST(Automatic, NeedsNoLineInMain) {
  EXPECT_TRUE(Shows(Execute({Subject("automatic")}), 1,
                    {"FAILED  ] Two.Leaks", "2 tests checked, 1 leaking"}));
  EXPECT_TRUE(
      Shows(Execute({Subject("automatic"), "--leakgate_threshold=100"}), 0, {"2 tests checked"}));
  EXPECT_TRUE(Shows(Execute({Subject("automatic"), "--leakgate_typo=1"}), 2, {"--leakgate_typo"}));
  EXPECT_TRUE(Shows(Execute({Subject("automatic"), "--help"}), 0, {"--leakgate_threshold"}));
}

TEST(Automatic, ReportsOnARunWithoutTests) {
  EXPECT_TRUE(
      Shows(Execute({Subject("automatic"), "--gtest_filter=None"}), 0, {"0 tests checked"}));
}

TEST(Off, MeansOff) {
  const Variables off{{"LEAKGATE_ENABLED", "Off"}};
  EXPECT_TRUE(Shows(RunOne("awkward", "Off.*", off), 0, {"checking is off", "OK ] Off."}));
  EXPECT_TRUE(Shows(Execute({Subject("awkward"), "--gtest_filter=Off.*", "--leakgate_enabled=0"}),
                    0, {"OK ] Off."}));
  EXPECT_TRUE(Shows(Execute({Subject("hooked"), "--leakgate_enabled=1"}, off), 1, {"1 leaking"}));
}

}  // namespace
}  // namespace leakgate::scenarios
