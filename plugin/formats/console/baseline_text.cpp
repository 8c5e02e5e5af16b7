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
  if (group.standing != model::Standing::kGrown || !group.cap) return {};
  const std::string line = fmt::format("    This cause has grown to {}; the baseline accepts {}.\n",
                                       model::FormatAmount(group.finding.kind, group.cause_total),
                                       DescribeCap(group.finding.kind, *group.cap));
  return line + (OnlyBytesExceed(group.cause_total, *group.cap)
                     ? fmt::format("    {}\n", kOnlyBytesGrew)
                     : "");
}

}  // namespace leakgate::formats
