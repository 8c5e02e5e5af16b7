#include "formats/views/process_table.hpp"

#include <fmt/format.h>

#include <ostream>

#include "formats/io/printable.hpp"
#include "formats/views/wording.hpp"
#include "model/processes/process_ranking.hpp"

namespace leakgate::formats {
namespace {

const char* NameOf(model::Presence presence) {
  if (presence == model::Presence::kRunning) return "running";
  return presence == model::Presence::kStarted ? "started" : "ended";
}

}  // namespace

void WriteProcessTable(const View& view, std::ostream& out) {
  const bool is_difference = view.profile().is_difference;
  const Palette& palette = view.options().palette;
  const auto size = [&](std::int64_t bytes) {
    return (is_difference && bytes > 0 ? "+" : "") + RoundedBytes(bytes);
  };
  const auto line = [](const auto&... cells) {
    return fmt::format("{:>12} {:>12} {:>12} {:>10}  {}", cells...);
  };
  out << palette.Bold(is_difference ? "Processes by growth in private size"
                                    : "Processes by private size")
      << '\n'
      << palette.Dim(line("private", "resident", "virtual", "pid", "command")) << '\n';

  const std::vector<model::RankedProcess> rows = model::RankProcesses(view.profile());
  const std::uint64_t limit = view.options().limit.value_or(0);
  const std::size_t shown = limit == 0 ? rows.size() : std::min<std::size_t>(limit, rows.size());
  for (std::size_t index = 0; index < shown; ++index) {
    const model::RankedProcess& row = rows[index];
    out << line(size(row.private_bytes), size(row.resident_bytes), size(row.virtual_bytes),
                row.latest->pid, Printable(row.latest->command));
    if (row.presence != model::Presence::kRunning) out << " (" << NameOf(row.presence) << ")";
    out << '\n';
  }
  if (shown < rows.size()) out << "Not shown: " << rows.size() - shown << " more.\n";
}

Json ProcessesJson(const View& view) {
  Json list = Json::array();
  for (const model::RankedProcess& row : model::RankProcesses(view.profile())) {
    list.push_back({{"pid", row.latest->pid},
                    {"command", row.latest->command},
                    {"status", NameOf(row.presence)},
                    {"private_bytes", row.private_bytes},
                    {"resident_bytes", row.resident_bytes},
                    {"virtual_bytes", row.virtual_bytes}});
  }
  return list;
}

}  // namespace leakgate::formats
