#pragma once

#include <cstdint>
#include <string>

#include "formats/dumps/scanner.hpp"
#include "model/values/finding.hpp"

namespace leakgate::formats {

// `1: 80 [3: 240]`, as gperftools and jemalloc write it.
struct Counts {
  model::Amount in_use;
  model::Amount allocated;
};

bool ReadCounts(Scanner& line, Counts& counts);

// The estimate for one record of a profile that sampled once in `interval` bytes on average.
// Fractions are dropped, as Go's pprof drops them. An interval of 0 or 1 means an exact profile.
model::Amount Unsample(const model::Amount& sampled, std::uint64_t interval);

inline Counts Unsample(const Counts& sampled, std::uint64_t interval) {
  return {Unsample(sampled.in_use, interval), Unsample(sampled.allocated, interval)};
}

// What a reader of the figures should know about a sampled profile.
std::string SamplingNote(std::uint64_t interval, bool unsampled);

}  // namespace leakgate::formats
