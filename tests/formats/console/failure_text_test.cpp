#include "formats/console/failure_text.hpp"

#include <gmock/gmock.h>

#include "support/findings.hpp"
#include "support/process.hpp"

namespace leakgate::formats {
namespace {

using model::Kind;
using model::ScopeResult;
using support::MakeFinding;
using support::MakeTest;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string Message(const ScopeResult& scope, const FailureOptions& options = {}) {
  return DescribeFailure(scope, Judge(scope), options).message;
}

TEST(FailureText, SaysWhyATailCallOfTheTestHasNoLine) {
  ScopeResult test = MakeTest("Suite.Name", {MakeFinding("Unused", 8)});
  test.findings[0].frames = support::TestStack({});
  EXPECT_THAT(Message(test), HasSubstr("-fno-optimize-sibling-calls"));
}

TEST(FailureText, GivesSummaryGroupsAndAWayForward) {
  ScopeResult test =
      MakeTest("Suite.Name", {MakeFinding("Link", 64, 2), MakeFinding("Encrypt", 7168, 7)});
  test.findings[0].indirect = {32, 1};
  test.findings[1].explanation.suppression = "leak:Encrypt";
  FailureOptions options;
  options.source_root = "/src";
  options.reproduce = {"./app test", "--gtest_filter=Suite.Name"};
  const model::Verdict verdict = Judge(test);
  const FailureText failure = DescribeFailure(test, verdict, options);
  EXPECT_EQ(failure.file, "app.cpp");
  EXPECT_EQ(failure.line, 10);
  EXPECT_EQ(failure.message, R"(Leaked 7,232 bytes in 9 blocks (threshold 0).

Direct leak of 7,168 bytes in 7 blocks, from malloc                       [)" +
                                 verdict.groups[0].finding.fingerprint + R"(]
    Encrypt()                   app.cpp:10
    Suite_Name_Test::TestBody() app.cpp:20

Direct leak of 32 bytes in 1 block, from malloc, holding 32 more bytes in 1 block [)" +
                                 verdict.groups[1].finding.fingerprint + R"(]
    Link()                      app.cpp:10
    Suite_Name_Test::TestBody() app.cpp:20

Release the memory on every path.
If it is intended, call leakgate::IgnoreObject(pointer), suppress it with `leak:Encrypt`, or accept it with `leakgate baseline`.
Reproduce: './app test' --gtest_filter=Suite.Name)");
}

TEST(FailureText, ShortensTemplatesAndLeavesOutAbseilsInsides) {
  model::Finding finding = MakeFinding("", 8);
  finding.frames = support::TestStack(
      {"absl::lts_20240116::container_internal::raw_hash_set<int>::resize()",
       "Cache<std::pair<std::vector<int>, long long> >::Put(absl::lts_20240116::Span<int>)"});
  const std::string message = Message(MakeTest("A.B", {finding}));
  EXPECT_THAT(message, HasSubstr("    Cache<...>::Put(absl::Span<int>) "));
  EXPECT_THAT(message, Not(HasSubstr("raw_hash_set")));
}

TEST(FailureText, NamesTheScopeWhenItIsNotTheFailingTest) {
  ScopeResult scope = MakeTest("Cache.Fills", {MakeFinding("Fill", 8)});
  scope.lost_later = true;
  EXPECT_THAT(Message(scope), StartsWith("Leaked 8 bytes in 1 block in the test Cache.Fills"));
  scope.kind = model::ScopeKind::kSuite;
  scope.name = "Cache";
  EXPECT_THAT(Message(scope), HasSubstr("the set-up or tear-down of the suite Cache"));
}

TEST(FailureText, ShowsHandlesHoldersAndNotes) {
  ScopeResult test = MakeTest(
      "A.B", {MakeFinding("Open", 0, 2, Kind::kFd), MakeFinding("Add", 48, 1, Kind::kRetained)});
  test.limits.fail_on = {Kind::kFd, Kind::kRetained};
  test.findings[0].notes = {"It is /tmp/a\nStack trace:\n."};
  test.findings[1].holders = {{"the global Registry::entries", {}},
                              {"a block of 8 bytes", support::TestStack({"Grow()"})}};
  const std::string message = Message(test);
  EXPECT_THAT(message, StartsWith("Leaked 48 bytes in 1 block and 2 descriptors"));
  EXPECT_THAT(
      message,
      HasSubstr("    Held by the global Registry::entries\n"
                "      through a block of 8 bytes, allocated in Grow() at /src/app.cpp:10\n"));
  EXPECT_THAT(message, HasSubstr("    It is /tmp/a\\nStack trace:\\n.\n"));
  EXPECT_THAT(message, HasSubstr("Close the descriptor"));
}

TEST(FailureText, SaysWhatItCut) {
  ScopeResult test = MakeTest("A.B");
  for (int index = 1; index <= 1000; ++index)
    test.findings.push_back(MakeFinding("F" + std::to_string(index), 2));
  FailureOptions options;
  options.depth = 1;
  const std::string message = Message(test, options);
  EXPECT_THAT(message, HasSubstr("Not shown: 950 more groups with 1,900 bytes in 950 blocks."));
  EXPECT_THAT(message, HasSubstr("... and 1 outer frame;"));
  EXPECT_LT(message.size(), 10000);
}

TEST(FailureText, FoldsRecursionAndFallsBackOnOffsets) {
  model::Finding finding = MakeFinding("", 1);
  model::Frame stripped = support::MakeFrame("");
  stripped.offset = 0xabc;
  finding.frames = {support::HookFrame(), stripped, stripped, stripped};
  const std::string message = Message(MakeTest("A.B", {finding}));
  EXPECT_THAT(message, HasSubstr("    ?? app_test+0xabc (3 times)\n"));
  EXPECT_THAT(message, HasSubstr("build with -g"));
}

TEST(FailureText, AsksForNoDebugDataForAJavaClass) {
  model::Finding finding = MakeFinding("", 16);
  model::Frame java_class;
  java_class.function = "example.Event";
  java_class.language = model::Language::kJava;
  finding.frames = {java_class};
  const std::string message = Message(MakeTest("A.B", {finding}));
  EXPECT_THAT(message, HasSubstr("example.Event"));
  EXPECT_THAT(message, Not(HasSubstr("build with -g")));
}

TEST(FailureText, ExplainsAnInconclusiveCheck) {
  ScopeResult test = MakeTest("A.B");
  test.status = model::CheckStatus::kInconclusive;
  test.reason = "thread 7 did not stop";
  EXPECT_THAT(
      Message(test),
      StartsWith("The leak check of the test A.B is inconclusive: thread 7 did not stop.\n"));
}

TEST(NoteText, KeepsOutOfCTestsDefectCount) {
  ScopeResult test = MakeTest("A.B", {MakeFinding("Parse", 8)});
  test.left_early = true;
  const std::string note = DescribeNote(test, Judge(test), {});
  EXPECT_THAT(note, HasSubstr("Parse()"));
  EXPECT_THAT(note, Not(HasSubstr("leak of")));
  test.left_early = false;
  test.limits.threshold = 8;
  EXPECT_EQ(DescribeNote(test, Judge(test), {}), "");
}

TEST(ShellCommand, ARealShellGetsTheWordsBack) {
  const auto result = support::RunProcess(
      {"sh", "-c", ShellCommand({"printf", "[%s]", "it's $HOME", "*", "", "a;`b`\n"})});
  EXPECT_EQ(result.out, "[it's $HOME][*][][a;`b`\n]");
}

}  // namespace
}  // namespace leakgate::formats
