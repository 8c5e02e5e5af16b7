#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cli/proc/proc_files.hpp"

namespace leakgate::cli {

// What ZGC has touched of its heap, which is shared memory. 0 under another collector.
std::uint64_t SharedBytesOfHeap(const std::vector<Mapping>& mappings);

// The private bytes of a JVM's heap. The JVM does not publish its address, so this takes the run of
// mappings that best fits the committed size and one of the reserved ones, if any fits.
std::optional<std::uint64_t> PrivateBytesOfHeap(const std::vector<Mapping>& mappings,
                                                const std::vector<std::uint64_t>& reserved_sizes,
                                                std::uint64_t committed);

}  // namespace leakgate::cli
