// `leakgate run`, which checks a whole program as one scope. The adapter is check/program.

#include "model/harnesses/harness.hpp"

namespace leakgate::model {
namespace {

class WholeProgramHarness : public Harness {
 public:
  std::string_view Name() const override { return "run"; }

  std::vector<std::string> RerunCommand(const Rerun& rerun) const override {
    std::vector<std::string> command = {"leakgate", "run"};
    if (!rerun.fail_on.empty()) command.push_back("--fail-on=" + rerun.fail_on);
    command.emplace_back("--");
    command.insert(command.end(), rerun.process.arguments.begin(), rerun.process.arguments.end());
    return command;
  }
};

}  // namespace

const Harness& WholeProgram() {
  static const auto* harness = new WholeProgramHarness;
  return *harness;
}

}  // namespace leakgate::model
