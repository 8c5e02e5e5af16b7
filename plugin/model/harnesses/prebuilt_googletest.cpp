// GoogleTest under `leakgate test`. The adapter is check/prebuilt. The frames and variables are
// those that googletest.cpp describes.

#include "model/harnesses/harness.hpp"

namespace leakgate::model {
namespace {

class PrebuiltGoogleTestHarness : public Harness {
 public:
  std::string_view Name() const override { return "test"; }
  bool HasCppTests() const override { return true; }

  std::vector<std::string> RerunCommand(const Rerun& rerun) const override {
    std::vector<std::string> command = {"leakgate", "test"};
    if (!rerun.fail_on.empty()) command.push_back("--fail-on=" + rerun.fail_on);
    command.emplace_back("--");
    Rerun plain = rerun;
    plain.fail_on.clear();
    const std::vector<std::string> tests = GoogleTest().RerunCommand(plain);
    command.insert(command.end(), tests.begin(), tests.end());
    return command;
  }

  std::optional<ShardSettings> Sharding() const override { return GoogleTest().Sharding(); }
};

}  // namespace

const Harness& PrebuiltGoogleTest() {
  static const auto* harness = new PrebuiltGoogleTestHarness;
  return *harness;
}

}  // namespace leakgate::model
