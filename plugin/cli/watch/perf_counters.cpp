// The layout is that of HotSpot's perfMemory.hpp. The JVM runs here, so the byte order is ours.

#include "cli/watch/perf_counters.hpp"

#include <algorithm>
#include <cstring>

#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

// Zero beyond the end.
template <typename Number>
Number NumberAt(std::string_view bytes, std::size_t offset) {
  Number number = 0;
  if (offset + sizeof number <= bytes.size()) std::memcpy(&number, &bytes[offset], sizeof number);
  return number;
}

}  // namespace

PerfCounters ReadPerfCounters(std::string_view file) {
  constexpr std::uint32_t kEntryHeader = 20;
  const bool is_version_2 = NumberAt<std::uint8_t>(file, 5) == 2;
  const bool is_ready = NumberAt<std::uint8_t>(file, 7) != 0;
  if (!model::StartsWith(file, "\xCA\xFE\xC0\xC0") || !is_version_2 || !is_ready) return {};
  PerfCounters counters;
  std::string_view rest =
      file.substr(std::min<std::size_t>(NumberAt<std::uint32_t>(file, 24), file.size()));
  while (true) {
    const std::string_view entry = rest.substr(0, NumberAt<std::uint32_t>(rest, 0));
    const auto name_offset = NumberAt<std::uint32_t>(entry, 4);
    if (entry.size() < kEntryHeader || name_offset >= entry.size()) return counters;
    rest.remove_prefix(entry.size());
    if (NumberAt<std::uint32_t>(entry, 8) != 0 || entry[12] != 'J') continue;  // Not one long.
    const std::string_view name = entry.substr(name_offset);
    counters.emplace(name.substr(0, name.find('\0')),
                     NumberAt<std::uint64_t>(entry, NumberAt<std::uint32_t>(entry, 16)));
  }
}

}  // namespace leakgate::cli
