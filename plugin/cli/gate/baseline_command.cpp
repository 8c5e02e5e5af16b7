#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/report_files.hpp"
#include "formats/console/baseline_text.hpp"
#include "formats/io/printable.hpp"
#include "formats/io/utc_time.hpp"
#include "formats/stored/baseline_file.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/input_error.hpp"
#include "model/verdicts/baseline_update.hpp"
#include "model/verdicts/renames.hpp"

namespace leakgate::cli {
namespace {

namespace fs = std::filesystem;
using model::Baseline;
using model::FormatCount;

using Renames = std::map<std::string, std::string>;  // As FindRenames gives them.

// Whether `entry` lets some scope leak more than `other`, an entry of `baseline`, does.
bool AllowsMore(const model::BaselineEntry& entry, const Baseline& baseline,
                const model::BaselineEntry& other) {
  if (entry.blocks_only && !other.blocks_only) return true;
  return std::any_of(entry.caps.begin(), entry.caps.end(), [&](const auto& cap) {
    const model::Allowance allowance = AllowanceFor(baseline, other, {cap.first, cap.first});
    return Exceeds(cap.second.amount, allowance.cap.value_or(model::Cap()).amount);
  });
}

std::string DescribeChange(const Baseline& before, const Baseline& after, const Renames& renames) {
  std::size_t added = 0;
  std::size_t raised = 0;
  std::size_t lowered = 0;
  std::size_t renamed = 0;
  std::set<std::string> kept;
  for (const auto& [fingerprint, entry] : after.entries) {
    const auto rename = renames.find(fingerprint);
    const auto old = before.entries.find(rename == renames.end() ? fingerprint : rename->second);
    if (old == before.entries.end()) {
      ++added;
      continue;
    }
    kept.insert(old->first);
    if (rename != renames.end()) {
      ++renamed;
    } else if (AllowsMore(entry, before, old->second)) {
      ++raised;
    } else if (AllowsMore(old->second, after, entry)) {
      ++lowered;
    }
  }
  return FormatCount(added) + " added, " + FormatCount(raised) + " raised, " +
         FormatCount(lowered) + " lowered, " + FormatCount(before.entries.size() - kept.size()) +
         " removed" + (renamed == 0 ? "" : ", " + FormatCount(renamed) + " renamed");
}

// Someone wrote that reason or date, so it does not vanish in silence.
void NoteWhatWasDropped(Baseline before, const Baseline& after, const Renames& renames) {
  for (const auto& [to, from] : renames) {
    if (after.entries.count(to) == 0) {
      PrintWarning("the entry " + from + " is not fixed but renamed; --renames updates it");
    }
    before.entries.erase(from);
  }
  for (const auto& [fingerprint, entry] : before.entries) {
    if (after.entries.count(fingerprint) != 0 || (entry.reason + entry.expires).empty()) continue;
    PrintNote("removed the entry for " + formats::DescribeCauseNames(entry.frames) +
              (entry.expires.empty() ? "" : ", accepted until " + entry.expires) +
              (entry.reason.empty() ? "" : ": " + formats::Printable(entry.reason)));
  }
}

void NoteOtherBuildsAndFormats(const Baseline& baseline, const model::Summary& summary) {
  for (const std::string& build : BuildsLeftAlone(baseline, summary)) {
    PrintNote("the caps from the build `" + formats::Printable(build) +
              "` were not lowered, because only its own reports show what it needs");
  }
  const auto count = std::count_if(
      baseline.entries.begin(), baseline.entries.end(),
      [](const auto& entry) { return entry.second.is_short && !entry.second.any_test; });
  if (count != 0) {
    PrintNote("entries of an older format that stay until their tests have run and passed: " +
              FormatCount(count));
  }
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
    parameters.Flag("--renames", &renames_, "Only move the entries of renamed functions");
    parameters.Flag("--prune", &prune_, "Also forget the tests and builds that are in no report");
    parameters.Flag("--blocks-only", &acceptance_.blocks_only,
                    "Cap the newly accepted findings by blocks alone, whatever their bytes");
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
    const Baseline old = ReadOldBaseline();
    const model::Summary summary = MergeReports(inputs_, {&old, partial_});
    RefuseDoubts(summary.doubts);
    if (acceptance_.blocks_only && !HasFailingCause(summary)) {
      PrintWarning(R"(--blocks-only changed nothing, because no finding is new or grown; )"
                   R"(to loosen an entry, set "blocks_only": true in it)");
    }

    Baseline before = WithPrograms(old, summary);
    if (prune_) before = ForgetAbsentBuilds(std::move(before), summary);
    const Renames renames = FindRenames(before, summary);
    Baseline after = renames_ ? FollowRenames(before, summary) : before;
    if (tighten_) after = Tighten(std::move(after), summary);
    if (!tighten_ && !renames_) after = Accept(std::move(after), summary, acceptance_);
    if (prune_) {
      PrintNote("tests and suites that no report has, now forgotten with their caps: " +
                FormatCount(CountAbsentScopes(after, summary)));
      after = Prune(std::move(after), summary);
    }
    const Baseline migrated = Migrate(after, summary);
    WriteOutput(output_, formats::FormatBaseline(migrated));
    NoteOtherBuildsAndFormats(migrated, summary);
    NoteWhatWasDropped(before, after, renames);
    WarnOfExpired(after);
    WarnOfAssertions(summary);
    if (output_ != kStandardOutput && fs::is_regular_file(output_)) {
      WriteOutput(kStandardOutput, formats::Printable(output_) + " accepts " +
                                       FormatCount(migrated.entries.size(), "cause") + ": " +
                                       DescribeChange(before, after, renames) + ".\n");
    }
    return kSuccess;
  }

 private:
  void CheckUsage() const {
    if (!acceptance_.expires.empty() && !model::IsDate(acceptance_.expires)) {
      throw UsageError("--expires: '" + acceptance_.expires +
                       "' is not a date of the form YYYY-MM-DD");
    }
    const std::string only = tighten_ ? "--tighten" : "--renames";
    if ((tighten_ || renames_) &&
        (!(acceptance_.reason + acceptance_.expires).empty() || acceptance_.blocks_only)) {
      throw UsageError(only +
                       " accepts nothing new, so it takes no --reason, --expires or --blocks-only");
    }
    // --prune drops a renamed test's cap, and --tighten would not add one under the new name.
    if (prune_ && (tighten_ || renames_ || partial_))
      throw UsageError("--prune goes with none of --tighten, --renames and --partial");
  }

  [[nodiscard]] Baseline ReadOldBaseline() const {
    if (!source_.empty()) return formats::ReadBaseline(source_);
    if (output_ != kStandardOutput && fs::is_regular_file(output_) && !fs::is_empty(output_)) {
      return formats::ReadBaseline(output_);
    }
    if (tighten_ || renames_) throw UsageError("there is no baseline at " + output_ + " to update");
    return {{}, {}, formats::UtcToday()};
  }

  std::vector<std::string> inputs_;
  std::string output_;
  std::string source_;
  model::Acceptance acceptance_;
  bool tighten_ = false;
  bool renames_ = false;
  bool prune_ = false;
  bool partial_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeBaselineCommand() { return std::make_unique<BaselineCommand>(); }

}  // namespace leakgate::cli
