#include "formats/console/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "formats/io/printable.hpp"
#include "model/harnesses/harness.hpp"
#include "model/stacks/fingerprint.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/function_name.hpp"

namespace leakgate::formats {
namespace {

std::string KeyOf(const model::JudgedFinding& group) {
  const model::Finding& finding = group.finding;
  std::string key =
      fmt::format("{} {} {}", model::KindName(finding.kind), model::StandingName(group.standing),
                  model::EntryName(finding.frames));
  const model::CauseOutline cause = model::OutlineCause(finding.frames);
  if (cause.names.empty()) key += finding.fingerprint;
  for (std::size_t at = 0; at < cause.site_size; ++at)
    key += fmt::format(" {}:{}", cause.names[at], cause.frames[at]->line);
  return finding.holders.empty() ? key : key + finding.holders.front().description;
}

// Clues that point elsewhere may mean another bug, so they are shown again.
std::string KeyWithClues(const FoldedGroup& folded) {
  const model::Explanation& explanation = folded.group.finding.explanation;
  // A member that is never released is one bug, wherever its object is freed.
  if (!explanation.member.empty()) return folded.key + explanation.member;
  std::string key = folded.key;
  for (const model::Clue& clue : explanation.clues) {
    const std::string place =
        clue.frames.empty() ? "" : model::BareName(clue.frames.front()->function);
    if (!model::AnyHarness(&model::Harness::IsInTestBody, place)) key += place;
  }
  return key;
}

}  // namespace

std::vector<FoldedGroup> FoldBySite(const std::vector<const model::JudgedFinding*>& groups) {
  std::vector<FoldedGroup> folded;
  std::unordered_map<std::string, std::size_t> index_of;
  for (const model::JudgedFinding* group : groups) {
    const auto [known, is_new] = index_of.emplace(KeyOf(*group), folded.size());
    if (is_new) {
      folded.push_back({*group, 0, {}, known->first});
      continue;
    }
    FoldedGroup& first = folded[known->second];
    model::Absorb(group->finding, first.group.finding);
    ++first.other_paths;
    if (group->finding.fingerprint != first.group.finding.fingerprint)
      first.other_causes.emplace(group->finding.fingerprint, group);
  }
  std::stable_sort(folded.begin(), folded.end(),
                   [](const FoldedGroup& left, const FoldedGroup& right) {
                     return left.group.finding.total.bytes > right.group.finding.total.bytes;
                   });
  return folded;
}

const std::string* FailedCauses::ShownUnder(const FoldedGroup& folded,
                                            const std::string& scope_label) const {
  const auto shown = shown_under_.find(KeyWithClues(folded));
  // What holds a block is the point of such a finding, and is no part of a reminder.
  if (shown == shown_under_.end() || !folded.group.finding.holders.empty()) return nullptr;
  // GoogleTest's XML keeps only the last round, so a scope that is repeated shows its cause again.
  return shown->second == scope_label ? nullptr : &shown->second;
}

void FailedCauses::Add(const FoldedGroup& folded, const std::string& scope_label,
                       bool is_shown_in_full) {
  const model::Finding& finding = folded.group.finding;
  model::CauseOutline cause = model::OutlineCause(finding.frames);
  cause.names.resize(cause.site_size);
  Site& site = sites_[model::FingerprintOfCause(finding.kind, cause.names)];
  if (site.scopes.empty()) site = {finding.kind, {}, SiteFrames(finding.frames), {}};
  site.fingerprints.insert(finding.fingerprint);
  for (const auto& [fingerprint, other] : folded.other_causes)
    site.fingerprints.insert(fingerprint);
  site.scopes[scope_label][folded.key] = finding.total;
  if (is_shown_in_full) shown_under_.emplace(KeyWithClues(folded), scope_label);
}

std::string FailedCauses::Describe(const std::string& source_root) const {
  constexpr std::size_t kMostSites = 20;
  constexpr std::size_t kMostScopes = 5;
  std::vector<std::pair<model::Amount, const Site*>> largest;
  std::size_t causes = 0;
  for (const auto& [key, site] : sites_) {
    causes += site.fingerprints.size();
    largest.emplace_back(model::Amount{}, &site);
    for (const auto& [label, groups] : site.scopes) {
      for (const auto& [group, amount] : groups) largest.back().first += amount;
    }
  }
  std::stable_sort(largest.begin(), largest.end(), [](const auto& left, const auto& right) {
    return left.first.bytes > right.first.bytes;
  });
  if (largest.empty()) return {};

  std::string text = fmt::format(
      "leakgate: the failures have {}{}:", model::FormatCount(causes, "cause"),
      causes == sites_.size() ? "" : ", at " + model::FormatCount(sites_.size(), "site"));
  largest.resize(std::min(largest.size(), kMostSites));
  for (const auto& [amount, site] : largest) {
    std::vector<std::string> labels;
    for (const auto& [label, share] : site->scopes) {
      if (labels.size() < kMostScopes) labels.push_back(Printable(label));
    }
    if (labels.size() < site->scopes.size())
      labels.push_back("and " + model::FormatCount(site->scopes.size() - labels.size()) + " more");
    const std::size_t others = site->fingerprints.size() - 1;
    text += fmt::format("\n  [{}{}] {}: {}\n      {}", Printable(*site->fingerprints.begin()),
                        others == 0 ? "" : " and " + model::FormatCount(others) + " more",
                        model::FormatAmount(site->kind, amount),
                        DescribeInOneLine(site->frames, {1, source_root}), fmt::join(labels, ", "));
  }
  if (largest.size() < sites_.size())
    text += "\n  and " + model::FormatCount(sites_.size() - largest.size(), "smaller site");
  return text;
}

}  // namespace leakgate::formats
