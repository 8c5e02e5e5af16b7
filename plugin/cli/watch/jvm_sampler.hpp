#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "cli/watch/direct_buffers.hpp"
#include "cli/watch/perf_counters.hpp"
#include "model/processes/watch.hpp"

namespace leakgate::cli {

// Notices that a process is a HotSpot JVM, and from then on samples the parts of its memory.
class JvmSampler {
 public:
  explicit JvmSampler(int pid) : pid_(pid) {}

  [[nodiscard]] bool has_found_jvm() const { return has_found_jvm_; }

  void AddTo(model::WatchSample& sample);

 private:
  void Search(double seconds);
  void AddNativeMemory(const PerfCounters& counters, model::WatchSample& sample);

  int pid_;
  std::optional<double> first_seen_;
  double next_search_ = 0;
  double next_smaps_ = 0;
  std::string counters_path_;
  std::unique_ptr<DirectBufferCounter> buffers_;
  std::uint64_t buffer_bytes_ = 0;
  bool has_found_jvm_ = false;
};

}  // namespace leakgate::cli
