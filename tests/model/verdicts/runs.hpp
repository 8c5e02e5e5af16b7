// Made-up runs, and the steps from a run to a baseline.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "model/verdicts/baseline_update.hpp"
#include "model/verdicts/merger.hpp"
#include "model/verdicts/verdict.hpp"
#include "support/findings.hpp"

namespace leakgate::model {

using Reports = std::vector<Report>;
using Tests = std::vector<ScopeResult>;

inline Summary MergeAll(const Reports& reports, const Baseline* baseline = nullptr) {
  Merger merger({baseline});
  for (const Report& report : reports) merger.Add(report);
  return std::move(merger).Finish();
}

inline Summary Merge(const Tests& tests, const Baseline* baseline = nullptr) {
  return MergeAll({support::MakeReport(tests)}, baseline);
}

inline Baseline Accepting(const Tests& tests) { return Accept({}, Merge(tests), {}); }

inline ScopeResult Leaking(const std::string& test, std::uint64_t bytes, std::uint64_t blocks = 1) {
  return support::MakeTest(test, {support::MakeFinding("Parse", bytes, blocks)});
}

inline bool Passes(const ScopeResult& test, const Baseline& baseline) {
  const BaselineIndex index(baseline);
  return !Judge(test, &index, support::MakeReport({}).process).fails;
}

}  // namespace leakgate::model
