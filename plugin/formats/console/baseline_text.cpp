#include "formats/console/baseline_text.hpp"

#include <fmt/format.h>

#include "formats/io/printable.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::formats {

std::string DescribeCap(model::Kind kind, const model::Amount& cap) {
  if (cap.bytes != model::kAnyBytes) return model::FormatAmount(kind, cap);
  return model::FormatCount(cap.blocks, "block") + " of any size";
}

std::string DescribeCauseNames(const std::vector<std::string>& names) {
  return Printable(fmt::format("{}", fmt::join(names, " < ")));
}

std::string BaselineLine(const model::JudgedFinding& group) {
  if (group.standing == model::Standing::kExpired) {
    return fmt::format("    The baseline accepted this until {}.\n", group.expires);
  }
  if (group.was_clean) return fmt::format("    {}\n", kWasClean);
  if (!group.former_names.empty()) {
    return fmt::format(
        "    The baseline accepts a leak of this size from {}. If a function was renamed, "
        "`leakgate baseline --renames` updates the entry.\n",
        DescribeCauseNames(group.former_names));
  }
  const model::Match& match = group.match;
  if (group.standing != model::Standing::kGrown || !match.allowance.cap) return {};
  const model::Amount& cap = match.allowance.cap->amount;
  const std::string line = fmt::format(
      "    {} grown to {}; the baseline accepts {}.\n",
      Exceeds(match.charged, group.cause_total) ? "This cause and others under the same cap have"
                                                : "This cause has",
      model::FormatAmount(group.finding.kind, match.charged), DescribeCap(group.finding.kind, cap));
  return line +
         (OnlyBytesExceed(match.charged, cap) ? fmt::format("    {}\n", kOnlyBytesGrew) : "");
}

}  // namespace leakgate::formats
