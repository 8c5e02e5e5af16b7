#include "model/profiles/top.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <unordered_map>

#include "model/profiles/frame_label.hpp"

namespace leakgate::model {
namespace {

std::string RowName(const Frame& frame, Granularity granularity) {
  // So a class's cumulative figure is what its objects retain, through whichever field.
  if (granularity == Granularity::kFunction && frame.language == Language::kJava &&
      !frame.symbol.empty()) {
    return frame.symbol;
  }
  if (granularity == Granularity::kModule) {
    if (frame.language == Language::kJava) return "(Java)";
    return frame.module.empty() ? "(unknown module)" : frame.module;
  }
  if (granularity == Granularity::kFile) return frame.file.empty() ? "(unknown file)" : frame.file;
  if (granularity == Granularity::kFunction || frame.file.empty()) return ShortLabel(frame);
  return ShortLabel(frame) + " " + frame.file + ":" + std::to_string(frame.line);
}

}  // namespace

TopTable Tabulate(const Profile& profile, Measure measure, Granularity granularity) {
  TopTable table;
  table.rows.push_back({kNoStack});
  std::unordered_map<std::string, std::uint32_t> row_of_name;
  table.row_of_frame.reserve(profile.frames.size());
  for (const Frame& frame : profile.frames) {
    const auto [entry, added] = row_of_name.emplace(RowName(frame, granularity), table.rows.size());
    if (added) table.rows.push_back({entry->first});
    table.row_of_frame.push_back(entry->second);
  }

  std::vector<const Sample*> last_counted(table.rows.size());
  for (const Sample* stack : SamplesOf(profile)) {
    const std::int64_t value = measure.ValueOf(*stack);
    TopRow& leaf = table.rows[stack->frames.empty() ? 0 : table.row_of_frame[stack->frames[0]]];
    leaf.flat = WrappingSum(leaf.flat, value);
    table.total = WrappingSum(table.total, value);
    for (const std::uint32_t frame : stack->frames) {
      const std::uint32_t row = table.row_of_frame[frame];
      if (last_counted[row] == stack || profile.frames[frame].is_shared) continue;
      last_counted[row] = stack;
      table.rows[row].cumulative = WrappingSum(table.rows[row].cumulative, value);
    }
  }
  table.rows[0].cumulative = table.rows[0].flat;
  for (const TopRow& row : table.rows) table.whole += static_cast<double>(Magnitude(row.flat));
  return table;
}

std::vector<TopRow> Rank(const TopTable& table, bool by_cumulative) {
  std::vector<TopRow> rows;
  std::copy_if(table.rows.begin(), table.rows.end(), std::back_inserter(rows),
               [](const TopRow& row) { return row.flat != 0 || row.cumulative != 0; });
  // Rows with no flat amount go last, so that they do not bury the negative rows of a difference.
  const auto weight = [by_cumulative](const TopRow& row) {
    return by_cumulative ? std::make_tuple(true, row.cumulative, row.flat)
                         : std::make_tuple(row.flat != 0, row.flat, row.cumulative);
  };
  std::sort(rows.begin(), rows.end(), [&weight](const TopRow& left, const TopRow& right) {
    return weight(left) != weight(right) ? weight(left) > weight(right) : left.name < right.name;
  });
  return rows;
}

}  // namespace leakgate::model
