// The two unwinders, and the stacks that they keep.
#include <gtest/gtest.h>

#include <regex>
#include <string>

#include "support/subject.hpp"

namespace leakgate::scenarios {
namespace {

using support::ProcessResult;

TEST(Walk, SurvivesGeneratedCodeAndWrongTables) {
  for (const std::string unwinder : {"fast", "boost"}) {
    EXPECT_TRUE(Shows(RunOne("awkward", "Jit.*", {{"LEAKGATE_UNWINDER", unwinder}}), 0,
                      {"OK ] Jit.MapsMemory", "OK ] Jit.CallsMalloc"}));
  }
}

#ifdef __x86_64__
void ExpectUnwindersToAgree(const std::string& filter) {
  for (const std::string depth : {"64", "200"}) {
    const ProcessResult result =
        Execute({Subject("unwinding"), "--gtest_filter=" + filter, "--leakgate_unwinder=compare",
                 "--leakgate_depth=" + depth});
    EXPECT_TRUE(Shows(result, 0, {"16 tests checked"}));
    EXPECT_TRUE(std::regex_search(result.out, std::regex(R"(agreed on [\d,]{6,} stacks)")))
        << result;
  }
}

TEST(Unwinders, AgreeOnEveryShapeOfFrame) { ExpectUnwindersToAgree("*Wanders*"); }

TEST(Unwinders, AgreeOnStacksThatAlmostRepeat) { ExpectUnwindersToAgree("*Rehearses*"); }

TEST(Unwinders, AgreeWhileStackIdsAreReused) {
  EXPECT_TRUE(Shows(Execute({Subject("long_suite"), "--gtest_filter=Clean*/??:Clean*/1??",
                             "--leakgate_unwinder=compare"}),
                    0, {"190 tests checked", "agreed on"}));
}
#endif

TEST(Unwinders, NameFramesOfLibrariesThatOthersHaveReplaced) {
  for (const std::string unwinder : {"fast", "boost"}) {
    const ProcessResult result = Execute(
        {Subject("unwinding"), "--gtest_filter=*Drops*", "--leakgate_unwinder=" + unwinder});
    EXPECT_EQ(Occurrences(result.out, "\n    DropBlock "), 16U) << result;
    EXPECT_EQ(Occurrences(result.out, " Library_DropsABlock_Test::TestBody()"), 16U);
  }
}

// The digits that the first stack after `heading` spells.
std::string NumberSpeltAfter(const std::string& text, const std::string& heading) {
  const std::string digit = "Digit<";
  std::string number;
  const std::size_t start = text.find(heading);
  const std::size_t end = text.find("::TestBody()", start);
  for (auto at = text.find(digit, start); at < end; at = text.find(digit, at + 1)) {
    number += text[at + digit.size()];
  }
  return number;
}

TEST(LongSuite, KeepsTheStackOfWhateverATestLeaves) {
  for (const std::string unwinder : {"fast", "boost"}) {
    const ProcessResult result =
        Execute({Subject("long_suite"), "--gtest_filter=Leaky*", "--leakgate_fail_on=lost,fd,mmap",
                 "--leakgate_unwinder=" + unwinder});
    ASSERT_TRUE(Shows(result, 1, {"300 tests checked"}));
    for (int step = 3; step < 300; step += 3) {
      if (step % 15 == 9) continue;  // Its block is ignored.
      const std::string number = std::to_string(step);
      const bool is_lost_later = step % 15 == 12;
      const std::string heading = "Steps.Leave/" + number + (is_lost_later ? " (threshold" : "\n");
      EXPECT_EQ(NumberSpeltAfter(result.out, heading), number);
    }
  }
}

TEST(LongSuite, DoesNotKeepTheOtherStacks) {
  EXPECT_TRUE(Shows(Execute({Subject("long_suite"), "--gtest_filter=Clean*", "--gtest_brief=1"}), 0,
                    {"1,500 tests checked"}));
}

}  // namespace
}  // namespace leakgate::scenarios
