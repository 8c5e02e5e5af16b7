#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

#include "formats/io/printable.hpp"
#include "formats/views/wording.hpp"
#include "formats/watch/writers.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::formats {
namespace {

constexpr int kPlotWidth = 24;

std::string Sparkline(const std::vector<model::Reading>& readings) {
  constexpr std::array<const char*, 8> kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const auto [low, high] = std::minmax_element(
      readings.begin(), readings.end(),
      [](const model::Reading& a, const model::Reading& b) { return a.value < b.value; });
  // The scale has a minimum, or a change of one page would fill the whole height.
  const double height = std::max({high->value - low->value, high->value / 20, 1.0});
  const double step = (readings.back().seconds - readings.front().seconds) / (kPlotWidth - 1);
  std::string line;
  auto reading = readings.begin();
  for (int column = 0; column < kPlotWidth; ++column) {
    const double time = readings.front().seconds + column * step;
    while (reading + 1 != readings.end() && reading[1].seconds <= time + step / 100) ++reading;
    line += kBars[std::lround((reading->value - low->value) / height * (kBars.size() - 1))];
  }
  return line;
}

std::string DescribeRate(const model::Metric& metric, double per_second) {
  const double least = metric.is_bytes ? 100 * 1024 : 10;
  if (per_second >= least) return DescribeValue(metric, per_second) + "/s";
  if (per_second * 60 >= least) return DescribeValue(metric, per_second * 60) + "/min";
  if (per_second * 3600 >= least) return DescribeValue(metric, per_second * 3600) + "/h";
  return DescribeValue(metric, per_second * 3600 * 24) + "/day";
}

void WriteMetric(const model::WatchedProcess& process, std::size_t index, const Palette& palette,
                 std::ostream& out) {
  const model::Metric& metric = model::kMetrics[index];
  const std::vector<model::Reading> readings = process.history.Readings(index);
  if (readings.empty()) {
    out << fmt::format("  {:<11}  not judged: {}\n", metric.name, WhyUnsampled(index));
    return;
  }
  const model::Growth& growth = process.growth[index];
  const std::string verdict = DescribeGrowth(metric, growth);
  out << fmt::format("  {:<11}  {:>10} to {:>10}  {}  {}\n", metric.name,
                     DescribeValue(metric, readings.front().value),
                     DescribeValue(metric, readings.back().value), Sparkline(readings),
                     growth.grows() ? palette.Red(verdict) : verdict);
}

}  // namespace

std::string DescribeValue(const model::Metric& metric, double value) {
  return metric.is_bytes ? RoundedBytes(std::llround(value))
                         : model::FormatCount(std::llround(value));
}

std::string_view WhyUnsampled(std::size_t metric) {
  if (metric == model::kDirectBuffers)
    return "their counter cannot be read, so they count as native";
  if (metric == model::kNative) return "it cannot be told from the Java heap";
  return "the system does not show them to this user";
}

std::string DescribeTime(double seconds) {
  if (seconds < 120) return fmt::format("{:.1f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.1f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

std::string DescribeGrowth(const model::Metric& metric, const model::Growth& growth) {
  switch (growth.shape) {
    case model::Shape::kTooShort:
      return "too few samples to tell";
    case model::Shape::kFlat:
      return "flat";
    case model::Shape::kLevelled:
      return "levelled off at " + DescribeTime(growth.settled_at);
    case model::Shape::kUnsettled:
      return "rose near the end: watch for longer";
    case model::Shape::kSteady:
      return "grows steadily, " + DescribeRate(metric, growth.per_second);
    case model::Shape::kSteps:
      return "grows in steps, " + DescribeRate(metric, growth.per_second);
    case model::Shape::kOverhead:
      return "rose as much as the JVM's own work explains";
    case model::Shape::kSplit:
      return "see its parts below";
    case model::Shape::kUncollected:
      return "too few collections to tell";
  }
  return {};
}

std::string DescribeProcess(const model::WatchedProcess& process) {
  return fmt::format("{} (pid {})", Abbreviate(Printable(process.command), 70), process.pid);
}

void WriteWatchText(const WatchedProcesses& processes, const Palette& palette, std::ostream& out) {
  for (const model::WatchedProcess& process : processes) {
    const std::vector<model::WatchSample>& samples = process.history.samples();
    if (&process != &processes.front()) out << '\n';
    out << palette.Bold(DescribeProcess(process)) << ": "
        << model::FormatCount(samples.size(), "sample") << " in "
        << DescribeTime(samples.back().seconds - samples.front().seconds)
        << (process.ended ? ", ended\n" : "\n");
    for (std::size_t metric = 0; metric < process.CountMetrics(); ++metric)
      WriteMetric(process, metric, palette, out);
    for (const std::string& advice : AdviceOn(process)) out << '\n' << advice << '\n';
  }
}

}  // namespace leakgate::formats
