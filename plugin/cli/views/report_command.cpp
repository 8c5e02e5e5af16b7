#include "cli/commands.hpp"
#include "cli/views/profile_loader.hpp"
#include "cli/views/view_output.hpp"

namespace leakgate::cli {
namespace {

class ReportCommand : public Command {
 public:
  void Declare(Parameters& parameters) override {
    parameters.Positional("INPUT", &inputs_,
                          "A report, a folder of them, a heap dump, or - for standard input");
    output_.Declare(parameters);
    loader_.DeclareBaseline(parameters);
    loader_.Declare(parameters);
    parameters.details =
        "Findings do not change the exit status: `leakgate gate` gives the verdict.";
    parameters.AddExample("leakgate report reports --baseline leaks.json -o leaks.html",
                          "One offline page, with new findings apart from accepted ones");
    parameters.AddExample("leakgate report reports --format markdown >> \"$GITHUB_STEP_SUMMARY\"",
                          "A summary for a pull request");
    parameters.AddExample(
        "leakgate report heap.txt --symbols out/symbols --format pprof -o heap.pb.gz",
        "An Android dump, named and converted for `go tool pprof`");
  }

  int Run() override {
    output_.Check(inputs_);
    output_.Check({loader_.baseline_path()});
    const model::Profile profile = loader_.Load(inputs_);
    const std::size_t others = inputs_.size() - 1;
    output_.Write(profile, loader_.measure(),
                  inputs_[0] + (others == 0 ? "" : " and " + std::to_string(others) + " more"));
    return ExitStatusFor(profile);
  }

 private:
  std::vector<std::string> inputs_;
  ProfileLoader loader_;
  ViewOutput output_;
};

}  // namespace

std::unique_ptr<Command> MakeReportCommand() { return std::make_unique<ReportCommand>(); }

}  // namespace leakgate::cli
