// GoogleTest and gMock. The adapter is leakgate/gtest.hpp.

#include <algorithm>
#include <iterator>

#include "model/harnesses/harness.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

using Words = std::vector<std::string>;

bool IsGoogleTestFile(std::string_view path) {
  const std::string_view file = BaseName(path);
  return StartsWithAny(file, {"gtest", "gmock"}) &&
         StartsWithAny(file.substr(5), {"-", ".", "_main.", "_pred_impl."}) &&
         !Contains(file, "_test.") && !Contains(file, "_unittest.");
}

std::string FilterFor(const std::set<std::string>& tests) {
  std::string filter;
  for (std::string test : tests) {
    // ':' and '-' are operators in a filter, so match them with the wildcard '?'.
    std::replace_if(
        test.begin(), test.end(), [](char letter) { return letter == ':' || letter == '-'; }, '?');
    filter.append(filter.empty() ? "" : ":").append(test);
  }
  return filter;
}

void AddArguments(const ProcessInfo& process, bool (*wanted)(const std::string&), Words& command) {
  if (process.arguments.empty()) return;
  std::copy_if(process.arguments.begin() + 1, process.arguments.end(), std::back_inserter(command),
               wanted);
}

void AddOrder(const ProcessInfo& process, Words& command) {
  if (process.shuffle_seed != 0) {
    command.emplace_back("--gtest_shuffle");
    command.push_back("--gtest_random_seed=" + std::to_string(process.shuffle_seed));
    return;
  }
  // Reports from leakgate 0.1 have no seed, so repeat the process's own flags.
  AddArguments(
      process,
      [](const std::string& word) {
        return StartsWithAny(word, {"--gtest_shuffle", "--gtest_random_seed"});
      },
      command);
}

Words TestCommand(const Rerun& rerun) {
  const ProcessInfo& process = rerun.process;
  const ScopeResult& scope = rerun.scope;
  // To reproduce a block that was lost later or outside any suite, all the tests must run.
  const bool needs_all = scope.lost_later || scope.name.empty() ||
                         scope.kind == ScopeKind::kEnvironment || scope.kind == ScopeKind::kStartup;
  Words command;
  if (needs_all && process.shard) {
    command = {"env", "GTEST_TOTAL_SHARDS=" + std::to_string(process.shard->total),
               "GTEST_SHARD_INDEX=" + std::to_string(process.shard->index)};
  }
  command.push_back(process.program);
  AddArguments(
      process,
      [](const std::string& word) {
        return !StartsWithAny(word, {"--gtest_", "--leakgate"});
      },
      command);

  std::set<std::string> tests = rerun.other_tests;
  tests.insert(scope.name + (scope.kind == ScopeKind::kSuite ? ".*" : ""));
  const std::string filter = needs_all ? process.filter : FilterFor(tests);
  if (!IsAnyOf(filter, {"", "*"})) command.push_back("--gtest_filter=" + filter);
  if (needs_all || tests.size() > 1) AddOrder(process, command);
  // CTest passes this flag to every test.
  const bool may_be_disabled = needs_all || scope.kind == ScopeKind::kSuite;
  if ((process.runs_disabled && may_be_disabled) || Contains(filter, "DISABLED_")) {
    command.emplace_back("--gtest_also_run_disabled_tests");
  }
  const int rounds = std::max(
      scope.round + 1, rerun.needs_rounds ? std::max(process.repeat, kRoundsToJudgeGrowth) : 1);
  if (rounds > 1) command.push_back("--gtest_repeat=" + std::to_string(rounds));
  if (!rerun.fail_on.empty()) {
    command.push_back("--leakgate_fail_on=" + rerun.fail_on);
  }
  return command;
}

class GoogleTestHarness : public Harness {
 public:
  std::string_view Name() const override { return "gtest"; }
  bool HasCppTests() const override { return true; }

  bool IsOwnLibrary(std::string_view library) const override {
    return IsAnyOf(library, {"libgtest", "libgtest_main", "libgmock", "libgmock_main", "libgtestd",
                             "libgmockd"});
  }

  // Projects put helpers, and even tests, in namespace `testing`. So judge by the source file, and
  // by the name only if the file is unknown.
  bool IsOwnFrame(const Frame& frame, std::string_view function) const override {
    if (frame.language != Language::kNative || Contains(function, "_Test::")) return false;
    if (!frame.file.empty())
      return IsGoogleTestFile(frame.file) || Contains(frame.file, "include/leakgate/");
    // The C++ library cannot demangle every name, such as those of a matcher's conversions.
    return StartsWithAny(function, {"testing::", "_ZN7testing", "_ZNK7testing", "RUN_ALL_TESTS",
                                    "leakgate::internal::", "leakgate::Listener::"});
  }

  bool IsRunner(const Frame& frame) const override {
    return Contains(frame.function, "testing::") &&
           IsAnyOf(BareName(frame.function),
                   {"testing::Test::Run", "testing::TestInfo::Run", "testing::TestSuite::Run",
                    "testing::UnitTest::Run", "testing::internal::UnitTestImpl::RunAllTests",
                    "testing::internal::HandleExceptionsInMethodIfSupported"});
  }

  bool CallsTestBody(const Frame& frame) const override {
    return Contains(frame.function, "InMethodIfSupported<testing::Test,");
  }

  // The body, a lambda or a local class in it, or the constructor of the test's own class.
  bool IsInTestBody(std::string_view function) const override {
    return EndsWith(function, "::TestBody") || Contains(function, "::TestBody::") ||
           (EndsWith(function, "_Test") && Contains(function, "_Test::"));
  }

  bool IsFixtureFunction(std::string_view function) const override {
    return IsAnyOf(function.substr(function.rfind(':') + 1),
                   {"SetUp", "TearDown", "SetUpTestSuite", "TearDownTestSuite", "SetUpTestCase",
                    "TearDownTestCase"});
  }

  bool IsOwnVariable(std::string_view name) const override {
    return StartsWith(name, "testing::FLAGS_g") || EndsWith(name, "_Test::test_info_");
  }

  bool MayBeOwnVariable(std::string_view name) const override {
    return StartsWith(name, "testing::");
  }

  // SetReactionOnUninterestingCalls is not exported, so in a stripped libgmock.so it has no name.
  bool AllocatesMockTable(const Frame& frame) const override {
    return frame.function.empty() || StartsWith(frame.function, "testing::Mock::") ||
           Contains(frame.function, "SetReactionOnUninterestingCalls");
  }

  Words RerunCommand(const Rerun& rerun) const override { return TestCommand(rerun); }

  // The flags are those of GoogleTest 1.18. With Abseil, it also reads --flagfile.
  std::optional<ShardSettings> Sharding() const override {
    return ShardSettings{{"--gtest_shard_index", "GTEST_SHARD_INDEX"},
                         {"--gtest_total_shards", "GTEST_TOTAL_SHARDS"},
                         {"--gtest_flagfile=", "--flagfile="}};
  }
};

}  // namespace

const Harness& GoogleTest() {
  static const auto* harness = new GoogleTestHarness;
  return *harness;
}

}  // namespace leakgate::model
