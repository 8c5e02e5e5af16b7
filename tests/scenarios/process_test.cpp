// Checks beside other tools, other allocators and awkward threads, and the two unwinders.
#include <regex>

#include "scenarios/subject.hpp"

namespace leakgate::scenarios {
namespace {

using support::ProcessResult;

const Variables kOff{{"LEAKGATE_ENABLED", "0"}};
const std::string kOnlyClean = "--gtest_filter=Two.Clean";

void ExpectRefusalUntilTurnedOff(std::vector<std::string> command, const std::string& cause,
                                 Variables variables = {}) {
  command.push_back(kOnlyClean);
  const ProcessResult refused = Execute(command, variables);
  EXPECT_TRUE(Shows(refused, 2, {"cannot check for leaks", cause, "LEAKGATE_ENABLED=0"}));
  EXPECT_EQ(Occurrences(refused.out, "leakgate:"), 1U);
  EXPECT_EQ(Occurrences(refused.out, "RUN"), 0U);
  variables.insert(kOff.begin(), kOff.end());
  EXPECT_TRUE(Shows(Execute(command, variables), 0, {"checking is off", "PASSED  ] 1 test"}));
}

// These runtimes predate the address randomisation of newer kernels.
TEST(Bypassed, ByAddressSanitizer) {
  ExpectRefusalUntilTurnedOff({"setarch", "-R", Subject("with_address")}, "AddressSanitizer");
}

TEST(Bypassed, ByThreadSanitizer) {
  ExpectRefusalUntilTurnedOff({"setarch", "-R", Subject("with_thread")}, "ThreadSanitizer");
}

TEST(Bypassed, ByValgrind) {
  ExpectRefusalUntilTurnedOff(
      {"valgrind", "-q", "--leak-check=full", "--error-exitcode=9", Subject("hooked")}, "Valgrind");
}

TEST(Bypassed, ByStaticLinking) {
  ExpectRefusalUntilTurnedOff({Subject("linked_statically")}, "linked statically");
}

TEST(Bypassed, ByTheCLibraryComingFirst) {
  ExpectRefusalUntilTurnedOff({Subject("hooked")}, "libc.so.6", {{"LD_PRELOAD", "libc.so.6"}});
}

class Allocator : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, Allocator,
                         testing::Values("libjemalloc.so", "libtcmalloc.so", "libmimalloc.so"));

TEST_P(Allocator, BeforeUsIsRefused) {
  ExpectRefusalUntilTurnedOff({Subject("hooked")}, GetParam(), {{"LD_PRELOAD", GetParam()}});
}

TEST_P(Allocator, AfterUsWorks) {
  // That case holds the allocator to glibc's use of errno.
  EXPECT_TRUE(Shows(
      Execute({Subject("native_test"), "--gtest_filter=-*.AllocatorContract"},
              {{"LD_PRELOAD", LIBRARY " " + GetParam()}}),
      1, {"PASSED  ] 25 tests", "29 FAILED TESTS", "29 leaking, 1 skipped, 0 inconclusive."}));
}

Variables AfterUs(const std::string& library) {
  return {{"LD_PRELOAD", LIBRARY " " + Subject(library)}};
}

TEST(Library, MayMapMemoryAndHandleForksBeforeTheFirstMalloc) {
  for (const std::string test : {"Early.Table", "Early.Fork"}) {
    EXPECT_TRUE(Shows(
        Execute({Subject("libraries"), "--gtest_filter=" + test}, AfterUs("libearly_library.so")),
        0, {"1 test checked"}));
  }
}

TEST(Library, ThatWrapsMallocIsCheckedLikeAnyOther) {
  EXPECT_TRUE(Shows(Execute({Subject("libraries"), "--gtest_filter=Wrapping.*"},
                            AfterUs("libwrapping_library.so")),
                    1, {"OK ] Wrapping.Keeps", "Leaked 55 bytes", "2 tests checked, 1 leaking"}));
}

TEST(Library, WithAnAllocatorInsideIsRefused) {
  ExpectRefusalUntilTurnedOff({Subject("hooked")}, "linked into it statically",
                              AfterUs("libembedding_library.so"));
}

TEST(Numbers, HideNoLeakInAProgramAtAFixedAddress) {
  EXPECT_TRUE(Shows(Execute({Subject("not_position_independent")}), 1, {"Leaked 100 bytes"}));
}

TEST(Debugger, RunsChecksWithThreadsWithoutStopping) {
  EXPECT_TRUE(Shows(Execute({"gdb", "-batch", "-return-child-result", "-ex", "run", "--args",
                             Subject("roots"), "--gtest_filter=Root.*Stack*"}),
                    1, {"10 tests checked, 5 leaking, 0 skipped, 0 inconclusive."}));
}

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
  EXPECT_TRUE(Shows(run("SpinsBesideACleanTest"), 0));
  EXPECT_TRUE(Shows(run("SleepsBesideALeak"), 1, {"Leaked 16 bytes", "0 inconclusive"}));
}

#ifdef __x86_64__
TEST(Threads, OneThatCannotBeStoppedHoldsWhatIsInItsRegisters) {
  EXPECT_TRUE(
      Shows(Execute({Subject("waiting"), "--gtest_filter=Deaf.*Register"}), 0, {"1 test checked"}));
}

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
    EXPECT_EQ(Occurrences(result.out, "\n    Library_DropsABlock_Test::TestBody()"), 16U);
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
