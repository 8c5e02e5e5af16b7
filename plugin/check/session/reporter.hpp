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

// Where results go: into the verdict, the stored report, the console and the summary.
class Reporter {
 public:
  // Both throw model::InputError.
  void Configure(const Options& options);
  void BeginRun(const std::string& harness, const std::string& filter, int rounds);
  void SetOrder(int shuffle_seed, bool runs_disabled);  // Before BeginRun.

  void ScopeStarted(const model::ScopeResult& scope);
  // Adds the scope's failure, if it has one, and gives the verdict.
  model::Verdict ScopeFinished(const model::ScopeResult& scope, std::vector<Failure>& failures);
  // Stores and shows what a scope has lost since it failed. It does not fail a second time.
  void AddToFailedScope(const model::ScopeResult& scope);

  // Stores and counts nothing.
  [[nodiscard]] std::string DescribeIfFailing(const model::ScopeResult& scope) const;

  // `error` says why nothing could be checked.
  void FinishReport(const std::string& error = {});
  void PrintSummary(const model::Suppressions& suppressions) const;

 private:
  struct Counts {
    std::uint64_t checked = 0;
    std::uint64_t leaking = 0;
    std::uint64_t skipped = 0;
    std::uint64_t inconclusive = 0;
    std::uint64_t failures_outside_tests = 0;
  };

  model::Verdict StoreAndJudge(const model::ScopeResult& scope);
  void Count(const model::ScopeResult& scope, const model::Verdict& verdict);
  [[nodiscard]] formats::FailureOptions TextOptions(const model::ScopeResult& scope,
                                                    const model::Verdict& verdict) const;
  template <typename Write>
  void Store(Write write);

  Options options_;
  model::ProcessInfo process_;
  std::string working_directory_;
  std::optional<model::Baseline> baseline_;
  std::optional<formats::ReportWriter> report_;
  std::string write_error_;  // Until it has been made a failure.
  Counts counts_;
  bool statement_leaked_ = false;  // In the scope that is open.
};

// A line on standard output, in order with the test framework's.
void PrintLine(const std::string& line);
void PrintTo(std::FILE* stream);  // In place of standard output.

}  // namespace leakgate::check
