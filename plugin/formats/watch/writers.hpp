#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "formats/io/palette.hpp"
#include "model/processes/watch.hpp"

// What `leakgate watch` writes. Every process has at least one sample, and has been judged.
namespace leakgate::formats {

using WatchedProcesses = std::vector<model::WatchedProcess>;

void WriteWatchText(const WatchedProcesses& processes, const Palette& palette, std::ostream& out);
void WriteWatchJson(const WatchedProcesses& processes, std::ostream& out);
void WriteWatchCsv(const WatchedProcesses& processes, std::ostream& out);
void WriteWatchPlot(const WatchedProcesses& processes, std::ostream& out);  // SVG.

// What to run next, and which part of a JVM grows. An item can have several lines.
std::vector<std::string> AdviceOn(const model::WatchedProcess& process);

// "12.5 MiB", or a count.
std::string DescribeValue(const model::Metric& metric, double value);
std::string_view WhyUnsampled(std::size_t metric);
// "4.2 s", "12 min", "3.5 h"
std::string DescribeTime(double seconds);
// "grows steadily, 3.1 MiB/s"
std::string DescribeGrowth(const model::Metric& metric, const model::Growth& growth);
// "server --port 80 (pid 4242)"
std::string DescribeProcess(const model::WatchedProcess& process);

}  // namespace leakgate::formats
