#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/values/report.hpp"
#include "model/verdicts/baseline.hpp"
#include "model/verdicts/summary.hpp"

namespace leakgate::model {

struct MergeOptions {
  const Baseline* baseline = nullptr;
  bool partial = false;      // The reports come from one shard, so missing shards are no error.
  bool keep_stacks = false;  // Fill in Occurrence::findings, at a cost in memory for every test.
  bool strict = false;  // Also fail unseen tests that reach an accepted cause, and fixed entries.
};

// Folds reports into a summary, one at a time and in any order.
class Merger {
 public:
  explicit Merger(const MergeOptions& options);

  void Add(Report report);
  void AddUnreadable(std::string message);
  Summary Finish() &&;

 private:
  // What was sharded (a program, or the whole run), and into how many shards.
  using Division = std::pair<std::string, std::uint32_t>;

  void AddDoubt(std::string doubt) { summary_.doubts.push_back(std::move(doubt)); }
  void CheckProcess(const Report& report);
  void RecordScope(const ScopeResult& scope, const ProcessInfo& process, bool fails);
  void AddGroups(const std::vector<JudgedFinding*>& groups, const ScopeResult& scope,
                 const ProcessInfo& process);
  void CheckShards();
  void ListCauses();
  void CompareWithBaseline(const Baseline& baseline);
  void ShortenScopeNames();

  MergeOptions options_;
  std::unique_ptr<BaselineIndex> index_;  // Null without a baseline.
  Summary summary_;
  // Until Finish, scopes are named by their keys.
  std::map<std::pair<std::string, bool>, Cause> causes_;  // By fingerprint and Cause::was_clean.
  std::map<std::string, std::string> labels_;             // By key.
  std::map<Division, std::set<std::uint32_t>> shards_;
};

}  // namespace leakgate::model
