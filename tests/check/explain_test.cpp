// What a run shows around the clues. The clues themselves are in product/conformance.
#include <filesystem>

#include "support/subject.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::scenarios {
namespace {

TEST(Explanation, OneCauseIsShownInFullOnce) {
  const support::ProcessResult result = RunOne("explained", "OneCause.*");
  EXPECT_TRUE(Shows(result, 1,
                    {"Direct leak of 20 bytes in 2 blocks", "1 other path to the same site",
                     "Also through Read", "RUN      ] OneCause.Second", "Direct leak of 10 bytes",
                     "called by Parse", "shown in full under OneCause.First",
                     "the failures have 2 causes, at 1 site:", "30 bytes in 3 blocks: Obtain",
                     "OneCause.First, OneCause.Second"}));
  EXPECT_EQ(Occurrences(result.out, "Direct leak"), 2U);
  EXPECT_EQ(Occurrences(result.out, "If it is intended"), 1U);
}

TEST(Explanation, TwoWaysToLoseABlockAreOneCause) {
  const support::ProcessResult result = RunOne("explained", "TwoWays.*");
  EXPECT_TRUE(Shows(result, 1, {"20 bytes in 2 blocks", "unwound through Send", "have 1 cause:"}));
  EXPECT_EQ(Occurrences(result.out, "Direct leak"), 1U);
}

TEST(Explanation, TwoLinesOfOneFunctionAreShownApart) {
  EXPECT_TRUE(
      Shows(RunOne("explained", "TwoCauses.*"), 1, {"std::calloc(1, 2)", "std::calloc(1, 1)"}));
}

TEST(Explanation, TheSuggestedRuleCoversTheCauseButNoSharedHelper) {
  const std::string rule = "leak:^(anonymous namespace)::Parse(";
  EXPECT_TRUE(Shows(RunOne("explained", "Shared.Helper"), 1, {"`" + rule + "`"}));
  const support::TemporaryFolder folder;
  EXPECT_TRUE(Shows(RunOne("explained", "Shared.Helper",
                           {{"LEAKGATE_SUPPRESSIONS", folder.Write("rules", rule)}}),
                    0));
}

TEST(Explanation, TextIsNeverStoredAndCanBeTurnedOff) {
  const support::TemporaryFolder folder;
  EXPECT_TRUE(
      Shows(RunOne("explained", "Secret.*", {{"LEAKGATE_OUTPUT", folder.PathOf("reports")}}), 1,
            {"\"hunter2\""}));
  const std::string report =
      support::ReadFile(std::filesystem::directory_iterator(folder.PathOf("reports"))->path());
  EXPECT_EQ(Occurrences(report, "Use(strdup("), 1U);
  EXPECT_EQ(Occurrences(report, "hunter2"), 0U);

  const support::ProcessResult hidden =
      RunOne("explained", "Secret.*", {{"LEAKGATE_CONTENTS", "0"}});
  EXPECT_TRUE(Shows(hidden, 1, {"Use(strdup("}));
  EXPECT_EQ(Occurrences(hidden.out, "hunter2"), 0U);
}

TEST(Explanation, ReproduceAsksForEveryFreeWhenSomeWerePassedOver) {
  EXPECT_TRUE(Shows(RunOne("explained", "Hot.*"), 1, {"Reproduce:", "--leakgate_explain=1"}));
  EXPECT_TRUE(Shows(RunOne("explained", "Hot.*", {{"LEAKGATE_EXPLAIN", "1"}}), 1,
                    {"Last held by Request::body", "freed in Finish"}));
  EXPECT_EQ(Occurrences(RunOne("explained", "Secret.*").out, "leakgate_explain"), 0U);
}

TEST(Explanation, DoesWithoutDebugData) {
  const support::TemporaryFolder folder;
  const std::string program = folder.PathOf("program");
  ASSERT_TRUE(Shows(Execute({"strip", "--strip-debug", Subject("why_test"), "-o", program}), 0));
  EXPECT_TRUE(Shows(Execute({program, "--gtest_filter=What.*:Why.*"}), 1,
                    {"Hexagon", "/etc/widget.conf", "ring of",
                     "at offset 8 of a block freed in DiscardPacket", "8 leaking"}));
  ASSERT_TRUE(Shows(Execute({"strip", program}), 0));
  EXPECT_TRUE(Shows(Execute({program, "--gtest_filter=What.*:Why.*"}), 1,
                    {"8 leaking, 0 skipped, 0 inconclusive"}));
}

}  // namespace
}  // namespace leakgate::scenarios
