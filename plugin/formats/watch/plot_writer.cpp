#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>

#include "formats/watch/writers.hpp"

namespace leakgate::formats {
namespace {

// Each process has a title, and under it one chart for each metric, on a common time axis.
constexpr double kWidth = 760;
constexpr double kLeft = 90;
constexpr double kRight = kWidth - 40;
constexpr double kTitleHeight = 36;
constexpr double kRowHeight = 112;
constexpr double kChartHeight = 76;
constexpr double kAxisHeight = 24;

constexpr const char* kStyle = R"(
svg { background: #fff; font: 12px system-ui, sans-serif; fill: #24292f }
.title { font-size: 15px; font-weight: 600 }
.grid { stroke: #d0d7de }
polyline { fill: none; stroke: #0969da; stroke-width: 1.5; stroke-linejoin: round }
polyline.grows { stroke: #cf222e }
text.grows { fill: #cf222e; font-weight: 600 }
@media (prefers-color-scheme: dark) {
  svg { background: #0d1117; fill: #e6edf3 }
  .grid { stroke: #30363d }
  polyline { stroke: #58a6ff }
  polyline.grows { stroke: #ff7b72 }
  text.grows { fill: #ff7b72 }
}
)";

pugi::xml_node Add(pugi::xml_node parent, const char* name, const char* style,
                   std::initializer_list<std::pair<const char*, double>> numbers) {
  pugi::xml_node node = parent.append_child(name);
  if (*style != '\0') node.append_attribute("class") = style;
  for (const auto& [attribute, value] : numbers)
    node.append_attribute(attribute) = fmt::format("{:.1f}", value).c_str();
  return node;
}

void AddText(pugi::xml_node svg, double x, double y, const char* anchor, const std::string& text,
             const char* style = "") {
  pugi::xml_node node = Add(svg, "text", style, {{"x", x}, {"y", y}});
  node.append_attribute("text-anchor") = anchor;
  node.text() = text.c_str();
}

// Twice a round number, so that the line at half the height has a round label too.
double TopOfScale(double peak, bool is_bytes) {
  const double unit = is_bytes && peak > 2 ? std::pow(1024, std::floor(std::log2(peak) / 10)) : 1;
  const double half = std::max(peak / unit / 2, 1.0);
  const double step = std::pow(10, std::floor(std::log10(half)));
  return 2 * std::ceil(half / step) * step * unit;
}

void AddChart(pugi::xml_node svg, const model::WatchedProcess& process, std::size_t index,
              double top, double seconds) {
  const model::Metric& metric = model::kMetrics[index];
  const model::Growth& growth = process.growth[index];
  const char* style = growth.grows() ? "grows" : "";
  const std::vector<model::Reading> readings = process.history.Readings(index);
  AddText(svg, kLeft, top + 20, "start",
          fmt::format(
              "{}: {}", metric.name,
              readings.empty() ? std::string(WhyUnsampled(index)) : DescribeGrowth(metric, growth)),
          style);

  double peak = 0;
  for (const model::Reading& reading : readings) peak = std::max(peak, reading.value);
  const double scale = TopOfScale(peak, metric.is_bytes);
  const auto y_of = [&](double value) {
    return top + kRowHeight - 4 - value / scale * kChartHeight;
  };
  for (const double value : {0.0, scale / 2, scale}) {
    Add(svg, "line", "grid",
        {{"x1", kLeft}, {"x2", kRight}, {"y1", y_of(value)}, {"y2", y_of(value)}});
    AddText(svg, kLeft - 8, y_of(value) + 4, "end", DescribeValue(metric, value));
  }
  std::string points;
  for (const model::Reading& reading : readings) {
    points += fmt::format("{:.1f},{:.1f} ", kLeft + reading.seconds / seconds * (kRight - kLeft),
                          y_of(reading.value));
  }
  Add(svg, "polyline", style, {}).append_attribute("points") = points.c_str();
}

}  // namespace

void WriteWatchPlot(const WatchedProcesses& processes, std::ostream& out) {
  double seconds = 0.1;
  double height = 0;
  for (const model::WatchedProcess& process : processes) {
    seconds = std::max(seconds, process.history.samples().back().seconds);
    height += kTitleHeight + static_cast<double>(process.CountMetrics()) * kRowHeight + kAxisHeight;
  }

  pugi::xml_document document;
  pugi::xml_node svg = Add(document, "svg", "", {{"width", kWidth}, {"height", height}});
  svg.append_attribute("xmlns") = "http://www.w3.org/2000/svg";
  svg.append_attribute("viewBox") = fmt::format("0 0 {} {}", kWidth, height).c_str();
  svg.append_child("title").text() = "Memory, threads and descriptors over time";
  svg.append_child("style").text() = kStyle;

  double top = 0;
  for (const model::WatchedProcess& process : processes) {
    AddText(svg, 12, top + 26, "start", DescribeProcess(process), "title");
    top += kTitleHeight;
    for (std::size_t metric = 0; metric < process.CountMetrics(); ++metric, top += kRowHeight) {
      AddChart(svg, process, metric, top, seconds);
    }
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      AddText(svg, kLeft + share * (kRight - kLeft), top + 14, "middle",
              DescribeTime(share * seconds));
    }
    top += kAxisHeight;
  }
  document.save(out, "  ");
}

}  // namespace leakgate::formats
