#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/processes/growth.hpp"

namespace leakgate::model {

struct Metric {
  std::string_view name;
  bool is_bytes;
};

// The order of every array below.
constexpr std::array<Metric, 5> kMetrics = {{{"resident", true},
                                             {"private", true},
                                             {"virtual", true},
                                             {"threads", false},
                                             {"descriptors", false}}};

struct WatchSample {
  double seconds = 0;
  // Empty where the system does not tell, as for another user's descriptors.
  std::array<std::optional<std::uint64_t>, kMetrics.size()> values;
};

// One process's samples. A long watch thins them out, so that they stay few enough to keep and
// plot.
class SampleHistory {
 public:
  void Add(const WatchSample& sample);
  [[nodiscard]] const std::vector<WatchSample>& samples() const { return samples_; }
  [[nodiscard]] std::vector<Reading> Readings(std::size_t metric) const;

 private:
  std::vector<WatchSample> samples_;
  double spacing_ = 0;
};

struct WatchedProcess {
  int pid = 0;
  std::string command;
  bool ended = false;
  SampleHistory history;
  std::array<Growth, kMetrics.size()> growth;
};

struct WatchLimits {
  double warm_up_seconds = 0;
  std::uint64_t least_bytes = std::uint64_t{1} << 20U;
};

// Fills in `growth`.
void Judge(WatchedProcess& process, const WatchLimits& limits);

}  // namespace leakgate::model
