#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "check/inspect/options.hpp"
#include "formats/console/failure_text.hpp"
#include "formats/stored/report_writer.hpp"
#include "model/suppressions/suppression.hpp"
#include "model/values/report.hpp"
#include "model/verdicts/baseline.hpp"
#include "model/verdicts/verdict.hpp"

namespace leakgate::check {

struct Failure {
  formats::FailureText text;
  model::Amount counted;
};

// Judges each scope's result, and sends it to the stored report, the console and the summary.
class Reporter {
 public:
  // Both throw model::InputError.
  void Configure(const Options& options);
  void BeginRun(const std::string& harness, const std::string& filter, int rounds);
  void SetOrder(int shuffle_seed, bool runs_disabled);  // Before BeginRun.

  void ScopeStarted(const model::ScopeResult& scope);
  // Adds the scope's failure, if it has one, and gives the verdict.
  model::Verdict ScopeFinished(const model::ScopeResult& scope, std::vector<Failure>& failures);
  // Stores and prints blocks that a scope lost after it had already failed. The scope does not fail
  // a second time.
  void AddToFailedScope(const model::ScopeResult& scope);

  // The failure message, or empty if the scope passes. Nothing is stored or counted.
  [[nodiscard]] std::string DescribeIfFailing(const model::ScopeResult& scope) const;

  // If `error` is not empty, it says why nothing could be checked. Results can still follow.
  void FinishReport(const std::string& error = {});
  void PrintSummary(const model::Suppressions& suppressions) const;

  // The command that runs the scope again, unquoted. Empty if none is known.
  [[nodiscard]] std::vector<std::string> ReproduceCommand(const model::ScopeResult& scope) const;

 private:
  struct Counts {
    std::uint64_t checked = 0;
    std::uint64_t leaking = 0;
    std::uint64_t skipped = 0;
    std::uint64_t inconclusive = 0;
    std::uint64_t failures_outside_tests = 0;
  };

  [[nodiscard]] model::Verdict Judge(const model::ScopeResult& scope) const;
  model::Verdict StoreAndJudge(const model::ScopeResult& scope);
  void Count(const model::ScopeResult& scope, const model::Verdict& verdict);
  [[nodiscard]] formats::FailureOptions TextOptions(const model::ScopeResult& scope,
                                                    const model::Verdict& verdict) const;
  template <typename Write>
  void Store(Write write);

  Options options_;
  model::ProcessInfo process_;
  model::ProcessInfo stored_process_;  // As the gate will see it. Its program is not argv[0].
  std::string working_directory_;
  std::optional<model::BaselineIndex> baseline_;
  std::optional<formats::ReportWriter> report_;
  std::string write_error_;  // Kept until it has been reported.
  Counts counts_;
  struct {
    std::string name;
    int round = -1;
    bool leaks = false;
  } last_test_;
  formats::FailedCauses causes_;
  bool statement_leaked_ = false;  // An assertion in the open scope found a leak.
};

// Prints a line on standard output and flushes, to keep it in order with the harness's output.
void PrintLine(const std::string& line);
void PrintTo(std::FILE* stream);  // Redirects PrintLine.

}  // namespace leakgate::check
