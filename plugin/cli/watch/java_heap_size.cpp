#include "cli/watch/java_heap_size.hpp"

#include <algorithm>

#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

std::uint64_t Distance(std::uint64_t left, std::uint64_t right) {
  return std::max(left, right) - std::min(left, right);
}

bool IsSharedHeap(const Mapping& mapping) {
  return model::StartsWith(mapping.path, "/memfd:java_heap");
}

}  // namespace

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
        if (next->writable) writable += next->end - next->start;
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
