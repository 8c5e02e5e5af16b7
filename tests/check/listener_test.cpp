// Verdicts, messages and options, as a user of the listener sees them.
#include "support/subject.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::scenarios {
namespace {

using support::ProcessResult;
using support::ReadFile;
using support::TemporaryFolder;

ProcessResult Listen(const std::string& filter, std::vector<std::string> flags = {},
                     const Variables& variables = {}) {
  flags.insert(flags.begin(), {Subject("listening"), "--gtest_filter=" + filter});
  return Execute(flags, variables);
}

TEST(Verdict, OnlyTheLeakingTestFails) {
  const ProcessResult result = Listen("Plain.*");
  EXPECT_TRUE(
      Shows(result, 1,
            {"OK ] Plain.Clean", "listening.cpp:14: Failure", "Leaked 100 bytes in 1 block",
             "from malloc", "Take(unsigned long)", "Plain_Leaks_Test::TestBody()",
             "--gtest_filter=Plain.Leaks", "FAILED  ] Plain.Leaks", "OK ] Plain.CleanAfterwards",
             "3 tests checked, 1 leaking, 0 skipped, 0 inconclusive."}));
  EXPECT_EQ(Occurrences(result.out, "Leaked"), 1U);
}

TEST(Verdict, ShowsInXmlAndJson) {
  const TemporaryFolder folder;
  for (const std::string format : {"xml", "json"}) {
    const std::string path = folder.PathOf(format);
    ProcessResult result =
        Listen("Plain.*:LeakySuite.*", {("--gtest_output=" + format).append(":").append(path)});
    result.out = ReadFile(path);
    EXPECT_TRUE(Shows(result, 1, {"Leaked 100 bytes", "NonTestSuiteFailure", "Leaked 456 bytes"}));
    EXPECT_TRUE(Shows(result, 1, {"leakgate_bytes", "\"100\"", "leakgate_blocks", "\"1\""}));
  }
  EXPECT_TRUE(Shows(Execute({"python3", "-m", "json.tool", folder.PathOf("json")}), 0));
}

TEST(Verdict, ASuiteOrAnEnvironmentFailsTheRunAndNoTest) {
  EXPECT_TRUE(
      Shows(Listen("LeakySuite.*"), 1,
            {"Leaked 456 bytes", "suite LeakySuite", "PASSED  ] 1 test", "1 failure outside"}));
  EXPECT_TRUE(Shows(Listen("Plain.Clean", {}, {{"LEAK_IN_ENVIRONMENT", "1"}}), 1,
                    {"Leaked 789 bytes in 1 block", "environments", "PASSED  ] 1 test"}));
}

TEST(Verdict, ABlockLostLaterNamesTheTestThatAllocatedIt) {
  EXPECT_TRUE(Shows(Listen("Later.Keeps:Later.Drops"), 1,
                    {"Leaked 123 bytes", "test Later.Keeps", "PASSED  ] 2 tests"}));
  EXPECT_TRUE(Shows(Listen("Later.Keeps"), 0));
}

TEST(Verdict, ATestThatHasFailedIsNotFailedAgainForWhatIsLostLater) {
  EXPECT_TRUE(Shows(
      Listen("Later.LeaksAndKeeps:Later.Drops"), 1,
      {"Leaked 100 bytes", "Note:", "Leaked 321 bytes", "1 leaking, 0 skipped, 0 inconclusive."}));
}

TEST(Verdict, TheReportNamesAnEnvironmentThatFailed) {
  const TemporaryFolder folder;
  const std::string reports = folder.PathOf("reports");
  Listen("Plain.Clean", {"--leakgate_output=" + reports}, {{"FAIL_IN_ENVIRONMENT", "1"}});
  EXPECT_TRUE(Shows(Execute({"grep", "-rh", R"("scope":"environment")", reports}), 0,
                    {R"("left_early":true)", R"("name":"listening")"}));
}

TEST(Options, UnderBazelReportsAreUndeclaredOutputsUnlessAFolderIsNamed) {
  const TemporaryFolder bazel;
  const TemporaryFolder named;
  const auto has_report = [](const TemporaryFolder& folder) {
    return Execute({"grep", "-r", "Plain.Clean", folder.PathOf("")}).out.find("Plain.Clean") !=
           std::string::npos;
  };
  const Variables variables{{"TEST_UNDECLARED_OUTPUTS_DIR", bazel.PathOf("")}};
  Listen("Plain.Clean", {"--leakgate_output=" + named.PathOf("")}, variables);
  EXPECT_TRUE(has_report(named));
  EXPECT_FALSE(has_report(bazel));
  Listen("Plain.Clean", {}, variables);
  EXPECT_TRUE(has_report(bazel));
}

TEST(Options, TheVariablesOfTheWorkflowTemplatesAreNone) {
  EXPECT_TRUE(Shows(
      Listen("Plain.Clean", {}, {{"LEAKGATE_REPOSITORY", "x"}, {"LEAKGATE_COMMIT", "x"}}), 0));
}

TEST(Verdict, TheMessagesOfOneRoundHideNoLeakInTheNext) {
  EXPECT_TRUE(
      Shows(Listen("ManySizes.*", {"--gtest_repeat=3"}), 1, {"150 tests checked, 150 leaking"}));
}

TEST(Verdict, ATestWhoseAssertionFindsALeakCountsAsLeaking) {
  EXPECT_TRUE(Shows(Listen("Statement.Leaks:Plain.Clean"), 1, {"2 tests checked, 1 leaking"}));
}

TEST(Verdict, ALeakBeforeMainIsOnlyListed) {
  EXPECT_TRUE(Shows(Listen("Plain.Clean", {}, {{"LEAK_BEFORE_MAIN", "1"}}), 0,
                    {"77 bytes", "fails nothing"}));
}

TEST(Verdict, ATestThatLeftEarlyGetsANote) {
  EXPECT_TRUE(Shows(Listen("Early.Skips"), 0, {"Note:", "100 bytes", "SKIPPED ] Early.Skips"}));
  const ProcessResult failed = Listen("Early.Fails");
  EXPECT_TRUE(Shows(failed, 1, {"its own failure", "Note:", "100 bytes"}));
  EXPECT_EQ(Occurrences(failed.out, "Leaked"), 0U);
}

TEST(Verdict, FollowsGoogleTestsFlags) {
  EXPECT_TRUE(Shows(Listen("Plain.*", {"--gtest_fail_fast"}), 1,
                    {"2 tests checked, 1 leaking, 1 skipped"}));
  EXPECT_TRUE(Shows(Listen("Plain.*", {"--gtest_repeat=3"}), 1, {"9 tests checked, 3 leaking"}));
  EXPECT_TRUE(
      Shows(Listen("Plain.*", {"--gtest_throw_on_failure"}), 1, {"3 tests checked, 1 leaking"}));
  EXPECT_TRUE(
      Shows(Listen("Plain.*", {"--gtest_brief=1"}), 1, {"Leaked 100", "FAILED  ] Plain.Leaks"}));
  EXPECT_EQ(Listen("Plain.Clean", {"--gtest_list_tests"}).out, "Plain.\n  Clean\n");
}

TEST(Verdict, ASecondListenerChangesNothing) {
  const ProcessResult result = Listen("Plain.*", {}, {{"INSTALL_TWICE", "1"}});
  EXPECT_EQ(Occurrences(result.out, "Leaked"), 1U) << result;
  EXPECT_EQ(Occurrences(result.out, "3 tests checked"), 1U) << result;
}

TEST(Message, HasTheLargestGroupFirstAndFoldsWhatIsHeld) {
  EXPECT_TRUE(Shows(Listen("Sizes.SmallAndLarge"), 1,
                    {"Leaked 5,010 bytes in 2 blocks", "leak of 5,000 bytes", "leak of 10 bytes"}));
  EXPECT_TRUE(Shows(Listen("Sizes.HeaderHoldsBody"), 1,
                    {"Leaked 5,032 bytes in 2 blocks", "leak of 32 bytes", "holding 5,000 more",
                     "TakeHeader()"}));
}

TEST(Message, PointsAtTheUsersLine) {
  const ProcessResult result = Listen("Sizes.InsideTheStandardLibrary");
  EXPECT_TRUE(Shows(result, 1, {"listening.cpp:", ": Failure", "from std::vector::push_back"}));
  EXPECT_EQ(Occurrences(result.out, "/c++/"), 0U);
}

TEST(Message, NamesTheThreadAndTheTestThatStartedIt) {
  EXPECT_TRUE(
      Shows(Listen("Threads.*"), 1, {"\"worker\", which test Threads.LeaksOnAWorker started"}));
}

TEST(Message, HasNamesWithoutDebugDataAndOffsetsWhenStripped) {
  const TemporaryFolder folder;
  const std::string copy = folder.PathOf("copy");
  const auto run_stripped = [&](const std::string& what) {
    EXPECT_TRUE(Shows(Execute({"strip", what, "-o", copy, Subject("listening")}), 0));
    return Execute({copy, "--gtest_filter=Plain.Leaks"});
  };
  EXPECT_TRUE(
      Shows(run_stripped("--strip-debug"), 1, {"Take(unsigned long)", "copy+0x", "build with -g"}));
  EXPECT_TRUE(Shows(run_stripped("--strip-all"), 1, {"Leaked 100 bytes", "?? copy+0x"}));
}

TEST(Options, Thresholds) {
  EXPECT_TRUE(Shows(Listen("Plain.Leaks", {"--leakgate_threshold=100"}), 0));
  EXPECT_TRUE(Shows(Listen("Plain.Leaks", {"--leakgate_threshold=99"}), 1, {"(threshold 99)"}));
  EXPECT_TRUE(Shows(Listen("Sizes.SmallAndLarge", {"--leakgate_threshold=5K"}), 0));
  EXPECT_TRUE(Shows(Listen("Sizes.SmallAndLarge", {"--leakgate_stack_threshold=10"}), 1,
                    {"Leaked 5,000 bytes in 1 block"}));
}

TEST(Options, FlagsBeatVariablesWhichBeatCode) {
  Variables variables{{"THRESHOLD_IN_CODE", "1"}};
  EXPECT_TRUE(Shows(Listen("Plain.Leaks", {}, variables), 0));
  variables["LEAKGATE_THRESHOLD"] = "50";
  EXPECT_TRUE(Shows(Listen("Plain.Leaks", {}, variables), 1, {"(threshold 50)"}));
  EXPECT_TRUE(
      Shows(Listen("Plain.Leaks", {"--leakgate_threshold=7"}, variables), 1, {"(threshold 7)"}));
}

TEST(Options, TheRest) {
  EXPECT_TRUE(Shows(Listen("Plain.Leaks", {"--leakgate_fail_on=none"}), 0, {"Note:", "100 bytes"}));
  EXPECT_TRUE(Shows(Listen("Plain.Leaks", {"--leakgate_enabled=0"}), 0, {"checking is off"}));
  EXPECT_TRUE(Shows(Listen("Sizes.Deep", {"--leakgate_depth=1"}), 1, {"Take(", "raise `depth`"}));
  EXPECT_TRUE(Shows(Listen("Sizes.Deep", {"--leakgate_unwinder=boost"}), 1,
                    {"Take(", "Recurse(", "TestBody"}));
  EXPECT_TRUE(Shows(Listen("", {"--help"}), 0, {"--leakgate_threshold=", "--leakgate_enabled="}));
  // Without zero_fill, the old pointer in a reused block hides this leak.
  EXPECT_TRUE(Shows(Execute({Subject("native_test"), "--gtest_filter=Leaks.PointerInReusedBlock",
                             "--leakgate_zero_fill=0", "--leakgate_quarantine=0"}),
                    0));
}

TEST(Options, AMistakeStopsTheRunBeforeTheFirstTest) {
  TemporaryFolder folder;
  const std::string malformed = folder.Write("bad.supp", "leak:fine\nrace:Take\n");
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"--leakgate_treshold=1", "--leakgate_treshold"},
      {"--leakgate_threshold=lots", "'lots' for option threshold"},
      {"--leakgate_threshold=-1", "threshold"},
      {"--leakgate_threshold", "needs a value"},
      {"--leakgate_fail_on=lost,lsot", "lsot"},
      {"--leakgate_depth=0", "depth"},
      {"--leakgate_enabled=maybe", "enabled"},
      {"--leakgate_unwinder=slow", "unwinder"},
      {"--leakgate_suppressions=" + folder.PathOf("missing"), folder.PathOf("missing")},
      {"--leakgate_suppressions=" + malformed, malformed + ":2"},
  };
  for (const auto& [flag, named] : mistakes) {
    const ProcessResult result = Listen("Plain.Clean", {flag});
    EXPECT_TRUE(Shows(result, 2, {named}));
    EXPECT_EQ(Occurrences(result.out, "RUN"), 0U) << flag;
  }
  EXPECT_TRUE(
      Shows(Listen("Plain.Clean", {}, {{"LEAKGATE_TRESHOLD", "1"}}), 2, {"LEAKGATE_TRESHOLD"}));
  EXPECT_TRUE(
      Shows(Listen("Plain.Clean", {}, {{"LEAKGATE_CACHE_KEY", "1"}, {"LEAKGATE_DEPTH", ""}}), 0));
}

TEST(Suppressions, UnusedRulesTakeOneLineUnlessTheyAreAskedFor) {
  TemporaryFolder folder;
  const std::string flag =
      "--leakgate_suppressions=" + folder.Write("lsan", "leak:One\nleak:Two\n");
  const ProcessResult result = Listen("Plain.Clean", {flag});
  EXPECT_TRUE(Shows(result, 0, {"2 unused suppressions", "LEAKGATE_SHOW_UNUSED=1"}));
  EXPECT_EQ(Occurrences(result.out, "unused"), 1U);
  EXPECT_TRUE(Shows(Listen("Plain.Clean", {flag}, {{"LEAKGATE_SHOW_UNUSED", "1"}}), 0,
                    {":1: leak:One", ":2: leak:Two"}));
}

TEST(Suppressions, CoverWhatABlockHolds) {
  TemporaryFolder folder;
  const std::string lsan = folder.Write("lsan", "leak:TakeHeader\r\nleak:NoSuchFunction\r\n");
  const std::string valgrind = folder.Write(
      "valgrind", "{\n header\n Memcheck:Leak\n fun:malloc\n ...\n fun:_Z10TakeHeaderv\n}\n");
  const ProcessResult with_children =
      Listen("Sizes.HeaderHoldsBody", {"--leakgate_suppressions=" + lsan});
  EXPECT_TRUE(Shows(with_children, 0, {"unused suppression " + lsan + ":2: leak:NoSuchFunction"}));
  EXPECT_EQ(Occurrences(with_children.out, "unused"), 1U);
  EXPECT_TRUE(Shows(Listen("Sizes.HeaderHoldsBody", {"--leakgate_suppressions=" + valgrind}), 0));
  // Each file covers one test.
  const std::string other = folder.Write("other", "leak:Recurse\n");
  EXPECT_TRUE(Shows(Listen("Sizes.HeaderHoldsBody:Sizes.Deep",
                           {"--leakgate_suppressions=" + valgrind + "," + other}),
                    0, {"2 tests checked"}));
  EXPECT_TRUE(
      Shows(Listen("Sizes.SmallAndLarge", {}, {{"BUILT_IN_RULE", "1"}}), 1, {"Leaked 10 bytes"}));
}

TEST(InsideATest, ThresholdAndSkipApplyToThatTestAlone) {
  EXPECT_TRUE(Shows(Listen("Own.Threshold:Own.Skipped"), 0,
                    {"the vendor's library leaks", "1 test checked, 0 leaking, 1 skipped"}));
  EXPECT_TRUE(Shows(Listen("Own.*:Threads.*"), 1,
                    {"OK ] Own.Threshold", "FAILED  ] Own.OverThreshold", "OK ] Own.Skipped",
                     "(threshold 0)", "FAILED  ] Threads."}));
}

TEST(InsideATest, AStatementsLeakIsReportedOnce) {
  const ProcessResult result = Listen("Statement.*");
  EXPECT_TRUE(Shows(result, 1,
                    {"Take(20)", "Leaked 20 bytes", "streamed", "FAILED  ] Statement.Leaks",
                     "FAILED  ] Statement.LeaksFatally", "OK ] Statement.Throws"}));
  EXPECT_EQ(Occurrences(result.out, "20 bytes in 1 block in"), 2U);
  EXPECT_EQ(Occurrences(result.out, "fails nothing"), 0U);
}

}  // namespace
}  // namespace leakgate::scenarios
