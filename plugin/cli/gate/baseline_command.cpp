#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/report_files.hpp"
#include "formats/io/printable.hpp"
#include "formats/io/utc_time.hpp"
#include "formats/stored/baseline_file.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/input_error.hpp"
#include "model/verdicts/baseline_update.hpp"

namespace leakgate::cli {
namespace {

namespace fs = std::filesystem;
using model::Baseline;
using model::FormatCount;

// Whether some scope may leak more under `entry` than under `other`.
bool AllowsMore(const model::BaselineEntry& entry, const model::BaselineEntry& other) {
  return std::any_of(entry.caps.begin(), entry.caps.end(), [&other](const auto& cap) {
    return model::Exceeds(cap.second, model::CapFor(other, cap.first));
  });
}

std::string DescribeChange(const Baseline& before, const Baseline& after) {
  std::size_t added = 0;
  std::size_t raised = 0;
  std::size_t lowered = 0;
  for (const auto& [fingerprint, entry] : after.entries) {
    const auto old = before.entries.find(fingerprint);
    if (old == before.entries.end()) {
      ++added;
    } else if (AllowsMore(entry, old->second)) {
      ++raised;
    } else if (AllowsMore(old->second, entry)) {
      ++lowered;
    }
  }
  return "accepts " + FormatCount(after.entries.size(), "cause") + ": " + FormatCount(added) +
         " added, " + FormatCount(raised) + " raised, " + FormatCount(lowered) + " lowered, " +
         FormatCount(before.entries.size() + added - after.entries.size()) + " removed";
}

void RefuseDoubts(const std::vector<std::string>& doubts) {
  constexpr std::size_t kMostShown = 25;
  if (doubts.empty()) return;
  for (std::size_t index = 0; index < std::min(doubts.size(), kMostShown); ++index)
    PrintError(doubts[index]);
  throw model::InputError("no baseline was written: " + FormatCount(doubts.size(), "problem") +
                          " with the evidence");
}

void WarnOfExpired(const Baseline& baseline) {
  for (const auto& [fingerprint, entry] : baseline.entries) {
    if (HasExpired(entry, baseline.today)) {
      PrintWarning("the entry " + fingerprint + " expired after " + entry.expires +
                   " and accepts nothing; --expires DATE renews it");
    }
  }
}

void WarnOfAssertions(const model::Summary& summary) {
  for (const auto& [label, record] : summary.scopes) {
    if (record.kind == model::ScopeKind::kStatement && record.fails) {
      PrintWarning(label +
                   " still fails: no baseline overrides an assertion such as EXPECT_NO_LEAKS");
    }
  }
}

class BaselineCommand : public Command {
 public:
  void Declare(Parameters& parameters) override {
    DeclareReportInputs(parameters, &inputs_);
    parameters
        .Option("-o,--output", "FILE", &output_,
                "The baseline to write or update, or - for standard output")
        .Required();
    parameters.Flag("--tighten", &tighten_, "Only lower caps and remove fixed entries");
    parameters.Flag("--prune", &prune_, "Also drop the caps of tests that are in no report");
    parameters.Option("--reason", "TEXT", &acceptance_.reason,
                      "Why the newly accepted findings may stay");
    parameters.Option("--expires", "YYYY-MM-DD", &acceptance_.expires,
                      "The last day on which they are accepted");
    parameters.Option("--baseline", "FILE", &source_,
                      "Start from this baseline, and not from the output file");
    parameters.Flag("--partial", &partial_,
                    "These reports are one shard's: do not miss the others");
    parameters.details =
        "Gives each cause a cap for one execution of each test that reaches it. An existing file "
        "keeps its reasons, its expiry dates and the caps of tests that did not run.";
    parameters.AddExample("leakgate baseline build/leakgate-reports -o leaks.json",
                          "Accept today's findings");
    parameters.AddExample("leakgate baseline build/leakgate-reports -o leaks.json --tighten",
                          "Lock in what has been fixed");
  }

  int Run() override {
    CheckUsage();
    const Baseline before = ReadOldBaseline();
    model::MergeOptions options;
    options.partial = partial_;
    const model::Summary summary = MergeReports(inputs_, options);
    RefuseDoubts(summary.doubts);

    Baseline after = tighten_ ? Tighten(before, summary) : Accept(before, summary, acceptance_);
    if (prune_) after = Prune(std::move(after), summary);
    WriteOutput(output_, formats::FormatBaseline(after));
    WarnOfExpired(after);
    WarnOfAssertions(summary);
    if (output_ != kStandardOutput && fs::is_regular_file(output_)) {
      WriteOutput(kStandardOutput,
                  formats::Printable(output_) + " " + DescribeChange(before, after) + ".\n");
    }
    return kSuccess;
  }

 private:
  void CheckUsage() const {
    if (!acceptance_.expires.empty() && !model::IsDate(acceptance_.expires)) {
      throw UsageError("--expires: '" + acceptance_.expires +
                       "' is not a date of the form YYYY-MM-DD");
    }
    if (tighten_ && !(acceptance_.reason.empty() && acceptance_.expires.empty())) {
      throw UsageError("--tighten accepts nothing new, so it takes no --reason or --expires");
    }
    // --prune drops a renamed test's cap, and --tighten would not add one under the new name.
    if (prune_ && (tighten_ || partial_))
      throw UsageError("--prune goes with neither --tighten nor --partial");
  }

  [[nodiscard]] Baseline ReadOldBaseline() const {
    if (!source_.empty()) return formats::ReadBaseline(source_);
    if (output_ != kStandardOutput && fs::is_regular_file(output_) && !fs::is_empty(output_)) {
      return formats::ReadBaseline(output_);
    }
    if (tighten_) throw UsageError("--tighten: there is no baseline at " + output_);
    return {{}, formats::UtcToday()};
  }

  std::vector<std::string> inputs_;
  std::string output_;
  std::string source_;
  model::Acceptance acceptance_;
  bool tighten_ = false;
  bool prune_ = false;
  bool partial_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeBaselineCommand() { return std::make_unique<BaselineCommand>(); }

}  // namespace leakgate::cli
