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
      fmt::format("{} {} {}", finding.fingerprint, model::StandingName(group.standing),
                  model::EntryName(finding.frames));
  const std::vector<const model::Frame*> frames = model::Outline(finding.frames).frames;
  for (std::size_t index = 0, count = model::CauseFrames(finding.frames).size(); index < count;
       ++index) {
    key += fmt::format(" {}", frames[index]->line);
  }
  if (!finding.holders.empty()) key += finding.holders.front().description;
  // A member that is never released is one bug, wherever its object is freed.
  if (!finding.explanation.member.empty()) return key + finding.explanation.member;
  for (const model::Clue& clue : finding.explanation.clues) {
    const std::string place =
        clue.frames.empty() ? "" : model::BareName(clue.frames.front()->function);
    if (!model::AnyHarness(&model::Harness::IsInTestBody, place)) key += place;
  }
  return key;
}

}  // namespace

std::vector<FoldedGroup> FoldByCause(const std::vector<const model::JudgedFinding*>& groups) {
  std::vector<FoldedGroup> folded;
  std::unordered_map<std::string, std::size_t> index_of;
  for (const model::JudgedFinding* group : groups) {
    const auto [known, is_new] = index_of.emplace(KeyOf(*group), folded.size());
    if (is_new) {
      folded.push_back({*group, 0, known->first});
    } else {
      model::Absorb(group->finding, folded[known->second].group.finding);
      ++folded[known->second].other_paths;
    }
  }
  std::stable_sort(folded.begin(), folded.end(),
                   [](const FoldedGroup& left, const FoldedGroup& right) {
                     return left.group.finding.total.bytes > right.group.finding.total.bytes;
                   });
  return folded;
}

const std::string* FailedCauses::ShownUnder(const FoldedGroup& folded,
                                            const std::string& scope_label) const {
  const auto cause = causes_.find(folded.key);
  if (cause == causes_.end()) return nullptr;
  // What holds a block is the point of such a finding, and is no part of a reminder.
  if (!folded.group.finding.holders.empty()) return nullptr;
  // GoogleTest's XML keeps only the last round, so a scope that is repeated shows its cause again.
  const std::string& label = cause->second.shown_under;
  return label.empty() || label == scope_label ? nullptr : &label;
}

void FailedCauses::Add(const FoldedGroup& folded, const std::string& scope_label,
                       bool is_shown_in_full) {
  const model::Finding& finding = folded.group.finding;
  Cause& cause = causes_[folded.key];
  if (cause.scopes.empty())
    cause = {finding.kind, finding.fingerprint, CausePart(finding.frames), {}, {}};
  cause.scopes[scope_label] = finding.total;
  if (is_shown_in_full && cause.shown_under.empty()) cause.shown_under = scope_label;
}

std::string FailedCauses::Describe(const std::string& source_root) const {
  constexpr std::size_t kMostCauses = 20;
  constexpr std::size_t kMostScopes = 5;
  std::vector<std::pair<model::Amount, const Cause*>> largest;
  for (const auto& [key, cause] : causes_) {
    largest.emplace_back(model::Amount{}, &cause);
    for (const auto& [label, amount] : cause.scopes) largest.back().first += amount;
  }
  std::stable_sort(largest.begin(), largest.end(), [](const auto& left, const auto& right) {
    return left.first.bytes > right.first.bytes;
  });
  if (largest.empty()) return {};

  std::string text =
      fmt::format("leakgate: the failures have {}:", model::FormatCount(largest.size(), "cause"));
  largest.resize(std::min(largest.size(), kMostCauses));
  for (const auto& [amount, cause] : largest) {
    std::vector<std::string> labels;
    for (const auto& [label, share] : cause->scopes) {
      if (labels.size() < kMostScopes) labels.push_back(Printable(label));
    }
    if (labels.size() < cause->scopes.size())
      labels.push_back("and " + model::FormatCount(cause->scopes.size() - labels.size()) + " more");
    text +=
        fmt::format("\n  [{}] {}: {}\n      {}", Printable(cause->fingerprint),
                    model::FormatAmount(cause->kind, amount),
                    DescribeInOneLine(cause->frames, {1, source_root}), fmt::join(labels, ", "));
  }
  if (largest.size() < causes_.size())
    text += "\n  and " + model::FormatCount(causes_.size() - largest.size(), "smaller cause");
  return text;
}

}  // namespace leakgate::formats
