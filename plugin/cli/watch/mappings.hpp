#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace leakgate::cli {

struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::string permissions;
  std::string path;
  std::uint64_t private_bytes = 0;       // In memory or in swap. Only smaps tells.
  std::uint64_t proportional_bytes = 0;  // A page that is mapped n times counts 1/n. The same.
};

// From the text of /proc/PID/maps or smaps.
std::vector<Mapping> ParseMappings(std::string_view text);

// What ZGC has touched of its heap, which is shared memory. 0 under another collector.
std::uint64_t SharedBytesOfHeap(const std::vector<Mapping>& mappings);

// The private bytes of a JVM's heap. The JVM does not publish its address, so this takes the run of
// mappings that best fits the committed size and one of the reserved ones, if any fits.
std::optional<std::uint64_t> PrivateBytesOfHeap(const std::vector<Mapping>& mappings,
                                                const std::vector<std::uint64_t>& reserved_sizes,
                                                std::uint64_t committed);

}  // namespace leakgate::cli
