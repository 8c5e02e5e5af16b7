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
  double least_rise = 0;  // For a count. For bytes, see WatchLimits.
};

enum MetricIndex : std::uint8_t {
  kResident,
  kPrivate,
  kVirtual,
  kThreads,
  kDescriptors,
  kJavaHeap,  // This and the rest are only a JVM's.
  kClasses,
  kDirectBuffers,
  kNative,
};

// The order of every array below.
constexpr std::array<Metric, 9> kMetrics = {{{"resident", true},
                                             {"private", true},
                                             {"virtual", true},
                                             {"threads", false, 3},
                                             {"descriptors", false, 3},
                                             {"java_heap", true},
                                             {"classes", false, 200},
                                             {"buffers", true},
                                             {"native", true}}};

constexpr std::array<MetricIndex, 5> kJvmParts = {kJavaHeap, kClasses, kThreads, kDirectBuffers,
                                                  kNative};

// What helps to judge a JVM's metrics.
struct JvmActivity {
  std::uint64_t collections = 0;
  std::uint64_t old_collections = 0;
  std::uint64_t eden_bytes = 0;
  std::uint64_t metaspace_bytes = 0;
  std::uint64_t java_threads = 0;
  // Only in the samples that have kNative.
  std::uint64_t touched_heap_bytes = 0;
  std::uint64_t code_bytes = 0;
};

struct WatchSample {
  double seconds = 0;
  // Empty where the system does not tell, as for another user's descriptors.
  std::array<std::optional<std::uint64_t>, kMetrics.size()> values;
  JvmActivity jvm{};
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
  bool is_jvm = false;
  bool saw_old_collection = false;
  SampleHistory history;
  std::array<Growth, kMetrics.size()> growth;

  // Whether any sample has the metric.
  [[nodiscard]] bool Has(std::size_t metric) const { return !history.Readings(metric).empty(); }
  // How many of kMetrics apply.
  [[nodiscard]] std::size_t CountMetrics() const {
    return Has(kJavaHeap) ? kMetrics.size() : std::size_t{kJavaHeap};
  }
};

struct WatchLimits {
  double warm_up_seconds = 0;
  std::uint64_t least_bytes = std::uint64_t{1} << 20U;
  std::array<bool, kMetrics.size()> is_named{};  // The user asked for a verdict on it.
};

// Fills in `growth`.
void Judge(WatchedProcess& process, const WatchLimits& limits);

}  // namespace leakgate::model
