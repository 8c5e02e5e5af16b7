#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "formats/views/json_output.hpp"
#include "formats/watch/writers.hpp"

namespace leakgate::formats {
namespace {

constexpr int kWatchVersion = 1;

double ToTheMillisecond(double seconds) { return std::round(seconds * 1000) / 1000; }

// All but the samples.
Json ProcessJson(const model::WatchedProcess& process) {
  Json json = {{"pid", process.pid}, {"command", process.command}, {"ended", process.ended}};
  for (std::size_t metric = 0; metric < process.CountMetrics(); ++metric) {
    const model::Growth& growth = process.growth[metric];
    Json& verdict = json["metrics"][std::string(model::kMetrics[metric].name)];
    verdict = {{"verdict", model::ShapeName(growth.shape)}, {"grows", growth.grows()}};
    if (growth.grows()) verdict["per_second"] = growth.per_second;
    if (growth.shape == model::Shape::kLevelled) {
      verdict["settled_at"] = ToTheMillisecond(growth.settled_at);
    }
  }
  if (process.is_jvm) json["advice"] = AdviceOn(process);
  return json;
}

Json SampleJson(const model::WatchSample& sample) {
  Json json = {{"seconds", ToTheMillisecond(sample.seconds)}};
  for (std::size_t metric = 0; metric < model::kMetrics.size(); ++metric) {
    if (const auto& value = sample.values[metric]) {
      json[std::string(model::kMetrics[metric].name)] = *value;
    }
  }
  return json;
}

}  // namespace

void WriteWatchJson(const WatchedProcesses& processes, std::ostream& out) {
  const auto write_sample = [&](const auto& sample) { out << JsonText(SampleJson(sample)); };
  const auto write_process = [&](const model::WatchedProcess& process) {
    WriteJsonWithList(ProcessJson(process), "samples", process.history.samples(), write_sample,
                      out);
  };
  WriteJsonWithList({{"leakgate_watch", kWatchVersion}}, "processes", processes, write_process,
                    out);
  out << '\n';
}

void WriteWatchCsv(const WatchedProcesses& processes, std::ostream& out) {
  std::size_t columns = 0;
  for (const model::WatchedProcess& process : processes)
    columns = std::max(columns, process.CountMetrics());
  out << "pid,seconds";
  for (std::size_t metric = 0; metric < columns; ++metric)
    out << ',' << model::kMetrics[metric].name;
  out << '\n';
  for (const model::WatchedProcess& process : processes) {
    for (const model::WatchSample& sample : process.history.samples()) {
      out << fmt::format("{},{:.3f}", process.pid, sample.seconds);
      for (std::size_t metric = 0; metric < columns; ++metric)
        out << ',' << (sample.values[metric] ? std::to_string(*sample.values[metric]) : "");
      out << '\n';
    }
  }
}

}  // namespace leakgate::formats
