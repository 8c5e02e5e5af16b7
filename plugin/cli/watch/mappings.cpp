#include "cli/watch/mappings.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

std::uint64_t Distance(std::uint64_t left, std::uint64_t right) {
  return std::max(left, right) - std::min(left, right);
}

std::uint64_t BytesIn(std::string_view line) {
  const std::string kibibytes(line.substr(line.find(':') + 1));
  return 1024 * std::strtoull(kibibytes.c_str(), nullptr, 10);
}

bool IsSharedHeap(const Mapping& mapping) {
  return model::StartsWith(mapping.path, "/memfd:java_heap");
}

}  // namespace

std::vector<Mapping> ParseMappings(std::string_view text) {
  std::vector<Mapping> mappings;
  for (const std::string_view line : model::Split(text, '\n')) {
    if (!mappings.empty() && model::StartsWithAny(line, {"Anonymous:", "Swap:"})) {
      mappings.back().private_bytes += BytesIn(line);
    } else if (!mappings.empty() && model::StartsWith(line, "Pss:")) {
      mappings.back().proportional_bytes = BytesIn(line);
    } else if (line.find('-') < line.find(' ')) {
      Mapping mapping;
      std::istringstream words{std::string(line)};
      char dash = 0;
      std::string skipped;
      words >> std::hex >> mapping.start >> dash >> mapping.end >> mapping.permissions;
      std::getline(words >> skipped >> skipped >> skipped >> std::ws, mapping.path);
      // A mapping that grows while the file is read is listed again.
      while (!mappings.empty() && mappings.back().start >= mapping.start) mappings.pop_back();
      mappings.push_back(std::move(mapping));
    }
  }
  return mappings;
}

std::uint64_t SharedBytesOfHeap(const std::vector<Mapping>& mappings) {
  std::uint64_t bytes = 0;
  for (const Mapping& mapping : mappings) {
    if (IsSharedHeap(mapping)) bytes += mapping.proportional_bytes;
  }
  return bytes;
}

std::optional<std::uint64_t> PrivateBytesOfHeap(const std::vector<Mapping>& mappings,
                                                const std::vector<std::uint64_t>& reserved_sizes,
                                                std::uint64_t committed) {
  if (std::any_of(mappings.begin(), mappings.end(), IsSharedHeap)) return 0;
  std::optional<std::uint64_t> best;
  std::uint64_t least_misfit = UINT64_MAX;
  for (const std::uint64_t reserved : reserved_sizes) {
    for (auto first = mappings.begin(); first != mappings.end(); ++first) {
      std::uint64_t end = first->start;
      std::uint64_t writable = 0;
      std::uint64_t bytes = 0;
      // The counters are a few bytes too large, so that none is zero.
      for (auto next = first;
           next != mappings.end() && next->start == end && end - first->start + 4096 <= reserved;
           ++next) {
        end = next->end;
        if (model::StartsWith(next->permissions, "rw")) writable += next->end - next->start;
        bytes += next->private_bytes;
      }
      const std::uint64_t size_misfit = Distance(end - first->start, reserved);
      const std::uint64_t misfit = 4 * size_misfit + Distance(writable, committed);
      if (size_misfit >= reserved / 8 || misfit >= least_misfit) continue;
      least_misfit = misfit;
      best = bytes;
    }
  }
  return best;
}

}  // namespace leakgate::cli
