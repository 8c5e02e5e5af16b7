// Catch2, versions 2 and 3. The adapter is leakgate/catch2.hpp.

#include "model/harnesses/harness.hpp"
#include "model/harnesses/rerun.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

class Catch2Harness : public Harness {
 public:
  std::string_view Name() const override { return "catch2"; }
  bool HasCppTests() const override { return true; }
  bool WritesXmlToStandardOutput() const override { return true; }

  bool IsOwnLibrary(std::string_view library) const override {
    return IsAnyOf(library, {"libCatch2", "libCatch2d", "libCatch2Main", "libCatch2Maind"});
  }

  // Projects specialise templates in namespace Catch, so the file counts too, if it is known.
  bool IsOwnFrame(const Frame& frame, std::string_view function) const override {
    const std::string_view file = BaseName(frame.file);
    return IsAnyOf(file, {"catch.hpp", "catch_amalgamated.hpp", "catch_amalgamated.cpp"}) ||
           (StartsWith(function, "Catch::") && (file.empty() || StartsWith(file, "catch_")));
  }

  bool IsRunner(const Frame& frame) const override {
    return Contains(frame.function, "Catch::") &&
           IsAnyOf(BareName(frame.function),
                   {"Catch::RunContext::invokeActiveTestCase", "Catch::RunContext::runCurrentTest",
                    "Catch::RunContext::runTest", "Catch::Session::runInternal",
                    "Catch::Session::run"});
  }

  bool CallsTestBody(const Frame& frame) const override {
    return Contains(frame.function, "Catch::") &&
           (Contains(frame.function, "::invoke() const") ||
            Contains(frame.function, "::invokeActiveTestCase("));
  }

  std::string StableName(std::string function) const override {
    const bool is_body = Contains(function, "CATCH2_INTERNAL_") || Contains(function, "C_A_T_C_H_");
    return is_body ? std::string(kNumberedTestBody) : function;
  }

  bool MayBeOwnVariable(std::string_view name) const override {
    return StartsWith(name, "Catch::");
  }

  std::vector<std::string> RerunCommand(const Rerun& rerun) const override {
    if (!NeedsWholeRun(rerun)) {
      return CommandWith(rerun, {Escaped(rerun.scope.name, "\\,[]*~\"")});
    }
    // Since 3.9 the order is random by default.
    std::vector<std::string> arguments = OwnArguments(rerun.process);
    if (rerun.process.shuffle_seed != 0 && !HasArgument(rerun.process, "--rng-seed")) {
      arguments.emplace_back("--rng-seed");
      arguments.push_back(std::to_string(static_cast<unsigned>(rerun.process.shuffle_seed)));
    }
    return CommandWith(rerun, arguments);
  }

  std::optional<ShardSettings> Sharding() const override {
    return ShardSettings{
        {"--shard-index", "TEST_SHARD_INDEX"}, {"--shard-count", "TEST_TOTAL_SHARDS"}, {}};
  }
};

}  // namespace

const Harness& Catch2() {
  static const auto* harness = new Catch2Harness;
  return *harness;
}

}  // namespace leakgate::model
