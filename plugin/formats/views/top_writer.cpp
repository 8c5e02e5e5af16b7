#include "formats/views/top_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "formats/io/printable.hpp"
#include "formats/views/json_output.hpp"
#include "formats/views/wording.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::formats {
namespace {

// One word, so that every row has the same number of columns.
std::string Figure(std::int64_t value, const TopOptions& options) {
  std::string text =
      options.rounded && !options.measure.objects ? RoundedBytes(value) : std::to_string(value);
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  return (options.is_difference && value > 0 ? "+" : "") + text;
}

std::string TotalLine(const model::TopTable& table, const TopOptions& options) {
  const char* const units = options.counts_objects ? "objects" : "blocks";
  std::string line =
      fmt::format("Total: {}{} {}", options.is_difference && table.total > 0 ? "+" : "",
                  table.total, options.measure.objects ? units : "bytes");
  if (!options.measure.objects && model::Magnitude(table.total) >= 1024) {
    line += " (" + RoundedBytes(table.total) + ")";
  }
  line += options.measure.allocated ? " allocated" : " in use";
  return line + (options.is_difference ? ", against the base" : "");
}

// Returns how many rows it dropped.
std::size_t Limit(std::size_t limit, std::vector<model::TopRow>& rows) {
  const std::size_t dropped = limit == 0 ? 0 : rows.size() - std::min(limit, rows.size());
  rows.resize(rows.size() - dropped);
  return dropped;
}

}  // namespace

void WriteTopText(const model::TopTable& table, const TopOptions& options, std::ostream& out) {
  std::vector<model::TopRow> rows = model::Rank(table, options.by_cumulative);
  const std::size_t hidden = Limit(options.limit, rows);
  std::size_t width = std::string_view("flat").size();
  for (const model::TopRow& row : rows) {
    width =
        std::max({width, Figure(row.flat, options).size(), Figure(row.cumulative, options).size()});
  }
  const auto line = [width](const auto&... cells) {
    return fmt::format("{1:>{0}} {2:>7} {3:>7}  {4:>{0}} {5:>7}  {6}", width, cells...);
  };

  const std::string rows_are =
      options.counts_objects && options.by == "function" ? "class" : options.by;
  out << options.palette.Bold(TotalLine(table, options)) << '\n'
      << options.palette.Dim(line("flat", "flat%", "sum%", "cum", "cum%", rows_are)) << '\n';
  std::int64_t sum = 0;
  for (const model::TopRow& row : rows) {
    sum = model::WrappingSum(sum, row.flat);
    out << line(Figure(row.flat, options), Percentage(row.flat, table.whole),
                Percentage(sum, table.whole), Figure(row.cumulative, options),
                Percentage(row.cumulative, table.whole), Printable(row.name))
        << '\n';
  }
  if (hidden > 0) out << "Not shown: " << model::FormatCount(hidden, "more row") << ".\n";
}

void WriteTopJson(const model::TopTable& table, const TopOptions& options, std::ostream& out) {
  std::vector<model::TopRow> rows = model::Rank(table, options.by_cumulative);
  Limit(options.limit, rows);
  const auto write_row = [&out](const model::TopRow& row) {
    out << JsonText({{"name", row.name}, {"flat", row.flat}, {"cum", row.cumulative}});
  };
  WriteJsonWithList(
      {{"measure", options.measure.name()}, {"by", options.by}, {"total", table.total}}, "rows",
      rows, write_row, out);
  out << '\n';
}

}  // namespace leakgate::formats
