#include "check/statements/budget_statement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/inspect/process_arguments.hpp"
#include "formats/console/finding_text.hpp"
#include "model/stacks/test_names.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::check {

BudgetStatement::BudgetStatement(Inspector& inspector, std::optional<std::uint64_t> most_peak_bytes)
    : inspector_(inspector), most_peak_bytes_(most_peak_bytes) {
  inspector.scopes.OpenWindow();  // A new epoch tells the statement's blocks from older ones.
  budget_.emplace();
}

std::vector<model::Finding> BudgetStatement::ResponsibleStacks() {
  std::vector<model::Finding> findings;
  for (const runtime::Budget::Account& account : budget_->Accounts()) {
    const runtime::Budget::Usage usage = most_peak_bytes_ ? account.at_peak : account.allocated;
    if (usage.blocks == 0) continue;
    model::Finding& finding = findings.emplace_back();
    finding.frames = inspector_.names.Frames(account.stack);
    model::NameTestBodies(finding.frames, inspector_.scopes.Innermost().result.name);
    finding.total = {usage.bytes, usage.blocks};
  }
  return findings;
}

std::vector<Failure> BudgetStatement::End(const void* /*frame*/) {
  if (const char* fault = runtime::Fault()) {
    return {{{"", 0, fmt::format("The check is inconclusive: {}.", fault)}, {}}};
  }
  if (most_peak_bytes_ ? budget_->peak_bytes() <= *most_peak_bytes_ : budget_->Accounts().empty()) {
    return {};
  }
  model::ScopeResult usage;
  usage.findings = ResponsibleStacks();
  const model::Verdict merged = model::Judge(usage);
  const std::string total = model::FormatAmount(model::Kind::kLost, merged.counted);
  std::string text = most_peak_bytes_
                         ? fmt::format("At its peak it held {}; the budget is {}.\n", total,
                                       model::FormatCount(*most_peak_bytes_, "byte"))
                         : fmt::format("It allocated {}; the budget is none.\n", total);

  constexpr std::size_t kMostGroups = 10;
  const formats::StackStyle style{static_cast<std::size_t>(inspector_.options.depth),
                                  WorkingDirectory()};
  for (std::size_t index = 0; index < std::min(merged.groups.size(), kMostGroups); ++index) {
    const model::Finding& group = merged.groups[index].finding;
    text += fmt::format("\n{}\n{}", formats::DescribeAmount(group),
                        formats::DescribeDetails(group, style));
  }
  if (merged.groups.size() > kMostGroups) {
    text += fmt::format("\nNot shown: {}.\n",
                        model::FormatCount(merged.groups.size() - kMostGroups, "smaller group"));
  }
  text.pop_back();
  return {{{"", 0, text}, merged.counted}};
}

}  // namespace leakgate::check
