#include "formats/dumps/sampling.hpp"

#include <cmath>

#include "model/values/byte_size.hpp"

namespace leakgate::formats {
namespace {

bool ReadPair(Scanner& line, model::Amount& amount) {
  return line.Decimal(amount.blocks) && line.Take(":") && line.Decimal(amount.bytes);
}

std::uint64_t Scale(std::uint64_t number, double factor) {
  const double scaled = static_cast<double>(number) * factor;
  return scaled < 0x1p64 ? static_cast<std::uint64_t>(scaled) : UINT64_MAX;
}

}  // namespace

bool ReadCounts(Scanner& line, Counts& counts) {
  return ReadPair(line, counts.in_use) && line.Take("[") && ReadPair(line, counts.allocated) &&
         line.Take("]");
}

model::Amount Unsample(const model::Amount& sampled, std::uint64_t interval) {
  if (interval <= 1 || sampled.blocks == 0 || sampled.bytes == 0) return sampled;
  const double average = static_cast<double>(sampled.bytes) / static_cast<double>(sampled.blocks);
  const double factor = 1 / (1 - std::exp(-average / static_cast<double>(interval)));
  return {Scale(sampled.bytes, factor), Scale(sampled.blocks, factor)};
}

std::string SamplingNote(std::uint64_t interval, bool unsampled) {
  return "Sampled once in " + model::FormatCount(interval, "byte") +
         (unsampled ? ": the figures are estimates." : ": the figures are the samples alone.");
}

}  // namespace leakgate::formats
