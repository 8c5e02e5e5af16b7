#include "check/kinds/repeated_growth.hpp"

#include <utility>

#include "check/kinds/holder_chains.hpp"
#include "model/verdicts/baseline.hpp"

namespace leakgate::check {

RepeatedGrowth::RepeatedGrowth(int rounds) : rounds_(RoundsJudged(rounds)) {}

std::vector<model::Finding> RepeatedGrowth::ScopeClosed(Inspector& inspector, Scope& scope,
                                                        const void* frame) {
  const int round = scope.result.round;
  const int rounds = scope.rounds.value_or(rounds_);
  if (round >= rounds || rounds < kFewestRounds) return {};
  const std::vector<runtime::Block> blocks =
      ProgramsSurvivors(inspector, {&scope}, model::Kind::kGrowing);
  const std::string label = model::ScopeLabel(scope.result);
  GrowthTracker& growth = by_scope_[label];
  growth.Follow(blocks);
  growth.Measure(inspector, round + 1, frame);
  if (round == 0 || round == rounds - 2) growth.NoteOtherBlocks();
  if (!scope.result.left_early) whole_run_.Follow(blocks);

  std::vector<model::Finding> findings;
  if (round + 1 < rounds) return findings;
  findings = growth.Growing(inspector, round);
  for (const model::Finding& finding : findings) reported_.insert(finding.fingerprint);
  by_scope_.erase(label);
  return findings;
}

std::vector<model::Finding> RepeatedGrowth::RoundEnded(Inspector& inspector, int round,
                                                       const void* frame) {
  std::vector<model::Finding> findings;
  if (round < rounds_) whole_run_.Measure(inspector, round + 1, frame);
  if (round == 0 || round == rounds_ - 2) whole_run_.NoteOtherBlocks();
  if (round + 1 != rounds_) return findings;
  for (model::Finding& finding : whole_run_.Growing(inspector, round)) {
    if (reported_.count(finding.fingerprint) != 0) continue;
    finding.notes.emplace_back(
        "It shows over the whole run, and any test that uses the holder can be the cause.");
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace leakgate::check
