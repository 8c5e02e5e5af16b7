#include "formats/console/gate_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "formats/console/baseline_text.hpp"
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
constexpr std::size_t kMostLines = 25;

std::string FailingScopes(const Cause& cause) {
  std::string text;
  std::size_t count = 0;
  for (const auto& [label, occurrence] : cause.scopes) {
    if (!Fails(occurrence.standing) || ++count > kMostScopes) continue;
    text +=
        fmt::format("  In {}: {}", Printable(label), FormatAmount(cause.kind, occurrence.amount));
    const model::Allowance& allowance = occurrence.match.allowance;
    if (occurrence.standing == Standing::kGrown && allowance.cap) {
      if (Exceeds(occurrence.match.charged, occurrence.amount))
        text += ", and " + FormatAmount(cause.kind, occurrence.match.charged) +
                " with others under the same cap";
      text +=
          (allowance.is_unseen ? "; the baseline has never seen this test, and lets others leak "
                               : "; the baseline accepts ") +
          DescribeCap(cause.kind, allowance.cap->amount);
    }
    text += "\n";
  }
  if (count > kMostScopes)
    text += fmt::format("  ... and in {} more\n", FormatCount(count - kMostScopes));
  return text;
}

// Whether capping by blocks alone would make the cause pass. That loosens every test's cap, so it
// is no remedy for a new test.
bool OnlyBytesGrew(const Cause& cause) {
  return cause.standing == Standing::kGrown &&
         std::all_of(cause.scopes.begin(), cause.scopes.end(), [](const auto& scope) {
           const model::Match& match = scope.second.match;
           return scope.second.standing != Standing::kGrown ||
                  (match.allowance.cap && !match.allowance.is_unseen &&
                   OnlyBytesExceed(match.charged, match.allowance.cap->amount));
         });
}

std::string TitleOf(const Cause& cause) {
  if (cause.standing == Standing::kRenamed)
    return "Renamed from " + DescribeCauseNames(cause.former_names);
  if (cause.standing == Standing::kExpired) return "Expired after " + cause.expires;
  if (cause.standing == Standing::kUnseen) return "In a test that the baseline has never seen";
  return cause.standing == Standing::kGrown ? "Grown" : "New";
}

std::string DescribeCause(const Cause& cause, const GateTextOptions& options) {
  StackStyle style;
  style.source_root = options.source_root;
  std::string text = fmt::format("{} {} {}\n", options.palette.Red(TitleOf(cause) + ":"),
                                 DescribeAmount(cause.example),
                                 options.palette.Dim("[" + Printable(cause.fingerprint) + "]"));
  text += DescribeDetails(cause.example, style) + FailingScopes(cause);
  if (cause.was_clean) text += fmt::format("  {}\n", kWasClean);
  if (OnlyBytesGrew(cause)) text += fmt::format("  {}\n", kOnlyBytesGrew);
  if (!cause.reason.empty()) text += "  Accepted because: " + Printable(cause.reason) + "\n";
  if (!cause.reproduce.empty())
    text += "  Reproduce: " + Printable(ShellCommand(cause.reproduce)) + "\n";
  return text + "\n";
}

std::string Section(const std::string& heading, const std::vector<std::string>& lines) {
  if (lines.empty()) return {};
  std::string text = heading + ":\n";
  const std::size_t shown = std::min(lines.size(), kMostLines);
  for (std::size_t index = 0; index < shown; ++index) text += "  " + Printable(lines[index]) + "\n";
  if (shown < lines.size())
    text += fmt::format("  ... and {} more\n", FormatCount(lines.size() - shown));
  return text + "\n";
}

std::string UnseenTests(const Summary& summary) {
  std::vector<std::string> lines;
  for (const Cause& cause : summary.causes) {
    for (const auto& [name, occurrence] : cause.scopes) {
      if (!occurrence.match.allowance.is_unseen || occurrence.standing != Standing::kAccepted)
        continue;
      lines.push_back(fmt::format("{}: {} from {} [{}]", name,
                                  FormatAmount(cause.kind, occurrence.amount),
                                  DescribeCauseNames(cause.names), cause.fingerprint));
    }
  }
  return Section("Accepted in tests that the baseline has never seen (--strict fails them)", lines);
}

std::string FixedEntries(const Summary& summary) {
  std::vector<std::string> lines;
  lines.reserve(summary.fixed.size());
  for (const model::FixedCause& fixed : summary.fixed) {
    lines.push_back(
        fmt::format("{} [{}]", DescribeCauseNames(fixed.entry.frames), fixed.fingerprint));
  }
  return summary.strict ? Section("Fixed, and still in the baseline", lines) : "";
}

// Such as "2 new", the most serious first.
std::vector<std::string> CountStandings(const Summary& summary, bool only_failing) {
  std::vector<std::string> parts;
  for (const auto& [standing, count] : summary.standings) {
    if (only_failing && !Fails(standing)) break;
    parts.push_back(fmt::format("{} {}", FormatCount(count), model::StandingName(standing)));
  }
  return parts;
}

std::string Counts(const Summary& summary) {
  std::vector<std::string> parts = CountStandings(summary, false);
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
  if (!HasFailingCause(summary)) {
    return (FailsGate(summary) ? options.palette.Red("The gate fails.")
                               : options.palette.Green("The gate passes.")) +
           (summary.fixed.empty() ? "" : " Lock in the fixes with: " + accept + " --tighten") +
           "\n";
  }
  const auto all_failing = [&summary](auto test) {
    return std::all_of(summary.causes.begin(), summary.causes.end(), [&test](const Cause& cause) {
      return !Fails(cause.standing) || test(cause);
    });
  };
  std::string advice = "Fix the leaks, or accept them with: " + accept;
  const auto is_of_assertion = [&summary](const Cause& cause) {
    return std::all_of(cause.scopes.begin(), cause.scopes.end(), [&summary](const auto& scope) {
      return summary.scopes.at(scope.first).kind == model::ScopeKind::kStatement;
    });
  };
  if (all_failing(is_of_assertion)) {
    advice = "Fix the leaks: no baseline overrides an assertion such as EXPECT_NO_LEAKS.";
  } else if (all_failing(OnlyBytesGrew)) {
    advice = "Fix the leaks, or cap them by blocks alone with: " + accept + " --blocks-only";
  } else if (all_failing([](const Cause& cause) { return cause.standing == Standing::kRenamed; })) {
    advice = "Accept the new names with: " + accept + " --renames";
  } else if (summary.standings.count(Standing::kRenamed) != 0) {
    advice += "\nTo accept only the new names, add --renames.";
  }
  return options.palette.Red("The gate fails.") + " " + advice + "\n";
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
  return DescribeFailingCauses(summary, options) + UnseenTests(summary) + FixedEntries(summary) +
         Section("The evidence cannot be trusted", summary.doubts) + Counts(summary) +
         Conclusion(summary, options);
}

std::string DescribeVerdict(const Summary& summary) {
  if (!summary.doubts.empty()) return "The gate has no verdict: the evidence cannot be trusted.";
  if (!FailsGate(summary)) {
    return summary.standings.empty() ? "The gate passes: no test leaks."
                                     : "The gate passes: no finding is new or over its cap.";
  }
  std::vector<std::string> parts = CountStandings(summary, true);
  if (summary.strict && !summary.fixed.empty()) {
    parts.push_back(FormatCount(summary.fixed.size()) + " fixed and still in the baseline");
  }
  return fmt::format("The gate fails. Causes: {}.", fmt::join(parts, ", "));
}

}  // namespace leakgate::formats
