#include "formats/console/gate_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "formats/console/failure_text.hpp"
#include "formats/console/finding_text.hpp"
#include "formats/io/printable.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::formats {
namespace {

using model::Cause;
using model::FormatAmount;
using model::FormatCount;
using model::Standing;
using model::Summary;

constexpr std::size_t kMostCauses = 25;
constexpr std::size_t kMostScopes = 10;
constexpr std::size_t kMostDoubts = 25;

std::string FailingScopes(const Cause& cause) {
  std::string text;
  std::size_t count = 0;
  for (const auto& [label, occurrence] : cause.scopes) {
    if (!Fails(occurrence.standing) || ++count > kMostScopes) continue;
    text +=
        fmt::format("  In {}: {}", Printable(label), FormatAmount(cause.kind, occurrence.amount));
    if (occurrence.standing == Standing::kGrown && occurrence.cap) {
      text += "; the baseline accepts " + FormatAmount(cause.kind, *occurrence.cap);
    }
    text += "\n";
  }
  if (count > kMostScopes)
    text += fmt::format("  ... and in {} more\n", FormatCount(count - kMostScopes));
  return text;
}

std::string DescribeCause(const Cause& cause, const GateTextOptions& options) {
  std::string title = cause.standing == Standing::kGrown ? "Grown" : "New";
  if (cause.standing == Standing::kExpired) title = "Expired after " + cause.expires;
  StackStyle style;
  style.source_root = options.source_root;
  std::string text =
      fmt::format("{} {} {}\n", options.palette.Red(title + ":"), DescribeAmount(cause.example),
                  options.palette.Dim("[" + Printable(cause.fingerprint) + "]"));
  text += DescribeDetails(cause.example, style) + FailingScopes(cause);
  if (!cause.reason.empty()) text += "  Accepted because: " + Printable(cause.reason) + "\n";
  if (!cause.reproduce.empty())
    text += "  Reproduce: " + Printable(ShellCommand(cause.reproduce)) + "\n";
  return text + "\n";
}

std::string Doubts(const Summary& summary) {
  if (summary.doubts.empty()) return {};
  std::string text = "The evidence cannot be trusted:\n";
  const std::size_t shown = std::min(summary.doubts.size(), kMostDoubts);
  for (std::size_t index = 0; index < shown; ++index)
    text += "  " + Printable(summary.doubts[index]) + "\n";
  if (shown < summary.doubts.size())
    text += fmt::format("  ... and {} more\n", FormatCount(summary.doubts.size() - shown));
  return text + "\n";
}

std::string Counts(const Summary& summary) {
  std::vector<std::string> parts;
  for (const Standing standing : {Standing::kNew, Standing::kGrown, Standing::kExpired,
                                  Standing::kAccepted, Standing::kTolerated, Standing::kNoted}) {
    const std::size_t count =
        std::count_if(summary.causes.begin(), summary.causes.end(),
                      [standing](const Cause& cause) { return cause.standing == standing; });
    if (count > 0)
      parts.push_back(fmt::format("{} {}", FormatCount(count), model::StandingName(standing)));
  }
  if (!summary.fixed.empty()) parts.push_back(FormatCount(summary.fixed.size()) + " fixed");
  if (parts.empty()) parts.emplace_back("none");
  const std::size_t skipped = CountTests(summary, model::CheckStatus::kSkipped);
  return fmt::format("{} checked{}, in {}. Causes: {}.\n",
                     FormatCount(CountTests(summary, model::CheckStatus::kChecked), "test"),
                     skipped == 0 ? "" : " and " + FormatCount(skipped) + " skipped",
                     FormatCount(summary.reports, "report"), fmt::join(parts, ", "));
}

std::string Conclusion(const Summary& summary, const GateTextOptions& options) {
  if (!summary.doubts.empty()) return options.palette.Red("The gate has no verdict.") + "\n";
  const std::string accept = Printable(options.accept_command);
  if (HasFailingCause(summary)) {
    return options.palette.Red("The gate fails.") +
           " Fix the leaks, or accept them with: " + accept + "\n";
  }
  return options.palette.Green("The gate passes.") +
         (summary.fixed.empty() ? "" : " Lock in the fixes with: " + accept + " --tighten") + "\n";
}

}  // namespace

std::string DescribeFailingCauses(const Summary& summary, const GateTextOptions& options) {
  std::string text;
  std::size_t count = 0;
  for (const Cause& cause : summary.causes) {
    if (Fails(cause.standing) && ++count <= kMostCauses) text += DescribeCause(cause, options);
  }
  if (count > kMostCauses) {
    text += fmt::format("Not shown: {}. `leakgate report` lists them all.\n\n",
                        FormatCount(count - kMostCauses, "smaller cause"));
  }
  return text;
}

std::string DescribeGate(const Summary& summary, const GateTextOptions& options) {
  return DescribeFailingCauses(summary, options) + Doubts(summary) + Counts(summary) +
         Conclusion(summary, options);
}

}  // namespace leakgate::formats
