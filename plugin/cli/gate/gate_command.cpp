#include <filesystem>
#include <optional>

#include "cli/commands.hpp"
#include "cli/gate/ctest_run.hpp"
#include "cli/output.hpp"
#include "cli/report_files.hpp"
#include "formats/console/failure_text.hpp"
#include "formats/console/gate_text.hpp"
#include "formats/io/environment.hpp"
#include "formats/stored/baseline_file.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"
#include "model/verdicts/baseline_update.hpp"

namespace leakgate::cli {
namespace {

namespace fs = std::filesystem;

std::uint64_t TotalBytes(const model::Summary& summary) {
  std::uint64_t bytes = 0;
  for (const model::Cause& cause : summary.causes) bytes += cause.total.bytes;
  return bytes;
}

class GateCommand : public Command {
 public:
  void Declare(Parameters& parameters) override {
    DeclareReportInputs(parameters, &inputs_);
    parameters.Option("--baseline", "FILE", &baseline_path_,
                      "Accepted findings, from `leakgate baseline`");
    parameters.Flag("--partial", &partial_,
                    "These reports are one shard's: do not miss the others");
    DeclareStrict(parameters, &strict_);
    parameters.Option("--ctest", "PROGRAM", &ctest_program_,
                      "Run as CTest's last test of PROGRAM; leakgate_discover_tests passes this");
    parameters.details =
        "Exits with 0 if all is clean or accepted, with 1 for a new or grown finding, and with 2 "
        "if the evidence cannot be trusted: no reports, a cut or corrupt one, a crashed process, "
        "an inconclusive check, checking turned off, a missing shard or a newer format.";
    parameters.AddExample("leakgate gate build/leakgate-reports", "Fail on any leak");
    parameters.AddExample("leakgate gate shard-1 shard-2 --baseline leaks.json",
                          "Merge two machines' reports, and fail on what is new");
  }

  int Run() override {
    if (ctest_program_.empty()) return Gate(!baseline_path_.empty());
    if (const std::optional<std::string> reason = PrepareForCTest()) {
      // leakgate_discover_tests has CTest show the gate as skipped when it sees these words.
      WriteOutput(kStandardOutput, "The gate is skipped: " + *reason + ".\n");
      return kUnusable;
    }
    // CMakeLists.txt may name a baseline that has not been written yet.
    return Gate(fs::exists(baseline_path_));
  }

 private:
  // Returns the reason if there is nothing to judge.
  std::optional<std::string> PrepareForCTest() {
    if (model::ParseSwitch(formats::EnvironmentVariable("LEAKGATE_ENABLED")) == false) {
      return "LEAKGATE_ENABLED turns checking off";
    }
    if (baseline_path_.empty()) baseline_path_ = formats::EnvironmentVariable("LEAKGATE_BASELINE");
    partial_ = true;
    const std::string& folder = inputs_.front();
    const std::optional<formats::CTestRun> ran = TestsThatCTestRan(ctest_program_);
    if (!ran) {
      PrintWarning("found no log of a running CTest, so a test that left no report goes unnoticed");
      return std::nullopt;
    }
    if (!fs::is_directory(folder) || ListReportFiles(folder).empty()) {
      const std::string program(model::BaseName(ctest_program_));
      if (!ran->has_run) return "CTest ran no test of " + program;
      if (!ran->unchecked_build.empty()) return program + " was built " + ran->unchecked_build;
    }
    RecordMissingReports(ctest_program_, ran->filters, folder);
    return std::nullopt;
  }

  [[nodiscard]] int Gate(bool use_baseline) const {
    const model::Baseline baseline =
        use_baseline ? formats::ReadBaseline(baseline_path_) : model::Baseline();
    model::MergeOptions options;
    options.baseline = &baseline;
    options.partial = partial_;
    options.strict = strict_;
    const model::Summary summary = MergeReports(inputs_, options);

    const std::size_t absent = partial_ ? 0 : CountAbsentScopes(baseline, summary);
    if (absent != 0) {
      PrintNote(
          "tests and suites that the baseline knows, and no report has: " +
          model::FormatCount(absent) +
          ". If they were deleted, run `leakgate baseline --prune`; else reports are missing");
    }
    std::string text = formats::DescribeGate(
        summary,
        {PaletteFor(kStandardOutput), fs::current_path().string(), AcceptCommand(summary)});
    if (!ctest_program_.empty()) text += formats::CDashMeasurement(TotalBytes(summary)) + "\n";
    WriteOutput(kStandardOutput, text);
    if (!summary.doubts.empty()) return kUnusable;
    return FailsGate(summary) ? kFindings : kSuccess;
  }

  [[nodiscard]] std::string AcceptCommand(const model::Summary& summary) const {
    const bool has_expired = summary.standings.count(model::Standing::kExpired) != 0;
    constexpr std::size_t kMostInputs = 4;
    return "leakgate baseline " +
           (inputs_.size() > kMostInputs ? "INPUT..." : formats::ShellCommand(inputs_)) + " -o " +
           formats::ShellQuote(baseline_path_.empty() ? "leakgate-baseline.json" : baseline_path_) +
           (partial_ ? " --partial" : "") + (has_expired ? " --expires YYYY-MM-DD" : "");
  }

  std::vector<std::string> inputs_;
  std::string baseline_path_;
  std::string ctest_program_;
  bool partial_ = false;
  bool strict_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeGateCommand() { return std::make_unique<GateCommand>(); }

}  // namespace leakgate::cli
