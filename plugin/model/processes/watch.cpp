#include "model/processes/watch.hpp"

#include <algorithm>

#include "model/processes/jvm_growth.hpp"

namespace leakgate::model {
namespace {

constexpr std::size_t kMostSamples = 8192;

}  // namespace

void SampleHistory::Add(const WatchSample& sample) {
  const auto is_too_close = [&](const WatchSample& kept, const WatchSample& next) {
    return next.seconds - kept.seconds < spacing_;
  };
  if (!samples_.empty() && is_too_close(samples_.back(), sample)) return;
  samples_.push_back(sample);
  if (samples_.size() < kMostSamples) return;

  spacing_ = 2 * (sample.seconds - samples_.front().seconds) / kMostSamples;
  std::vector<WatchSample> thinned;
  for (const WatchSample& old : samples_) {
    if (thinned.empty() || !is_too_close(thinned.back(), old)) thinned.push_back(old);
  }
  samples_ = std::move(thinned);
}

std::vector<Reading> SampleHistory::Readings(std::size_t metric) const {
  std::vector<Reading> readings;
  for (const WatchSample& sample : samples_) {
    if (const auto& value = sample.values[metric])
      readings.push_back({sample.seconds, static_cast<double>(*value)});
  }
  return readings;
}

void Judge(WatchedProcess& process, const WatchLimits& limits) {
  for (std::size_t metric = 0; metric < kMetrics.size(); ++metric) {
    std::vector<Reading> readings = process.history.Readings(metric);
    readings.erase(readings.begin(),
                   std::find_if(readings.begin(), readings.end(), [&](const Reading& reading) {
                     return reading.seconds >= limits.warm_up_seconds;
                   }));
    // Drop a fall at the very end: what a program frees as it exits would hide its growth.
    const std::size_t shortest = std::max(kFewestReadings, readings.size() * 9 / 10);
    while (process.ended && readings.size() > shortest &&
           readings.back().value < readings[shortest - 1].value) {
      readings.pop_back();
    }
    process.growth[metric] =
        JudgeGrowth(readings, kMetrics[metric].is_bytes ? static_cast<double>(limits.least_bytes)
                                                        : kMetrics[metric].least_rise);
  }
  if (process.Has(kJavaHeap)) JudgeJvm(process, limits);
}

}  // namespace leakgate::model
