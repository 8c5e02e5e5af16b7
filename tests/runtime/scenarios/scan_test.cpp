// Memory that is hard to scan.
#include <gtest/gtest.h>

#include <string>

#include "support/subject.hpp"

namespace leakgate::scenarios {
namespace {

TEST(Scan, SurvivesWhatItCannotRead) {
  for (const std::string test : {"Pages", "PagesWithoutThePageMap", "ActivityOfThreads"}) {
    EXPECT_TRUE(Shows(RunOne("awkward", "Unreadable." + test), 0, {"1 test checked"}));
  }
}

TEST(Numbers, HideNoLeakInAProgramAtAFixedAddress) {
  EXPECT_TRUE(Shows(Execute({Subject("not_position_independent")}), 1, {"Leaked 100 bytes"}));
}

}  // namespace
}  // namespace leakgate::scenarios
