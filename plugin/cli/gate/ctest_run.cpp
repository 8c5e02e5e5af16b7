#include "cli/gate/ctest_run.hpp"

#include <filesystem>
#include <fstream>

#include "cli/report_files.hpp"
#include "formats/inputs/ctest_log.hpp"
#include "formats/io/text_file.hpp"
#include "formats/io/this_process.hpp"
#include "formats/stored/report_reader.hpp"
#include "formats/stored/report_writer.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

namespace fs = std::filesystem;

// CTest logs each test as it ends, in the folder where it was started, and the log's name ends in
// `.tmp` and maybe a random tag until the run is over. An interrupted run leaves an older one.
std::optional<fs::path> FindOpenLog() {
  std::optional<fs::directory_entry> newest;
  for (fs::path folder = fs::current_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    std::error_code absent;
    for (const fs::directory_entry& entry :
         fs::directory_iterator(folder / "Testing/Temporary", absent)) {
      const std::string name = entry.path().filename().string();
      if (model::StartsWithAny(name, {"LastTest", "LastDynamicAnalysis", "LastMemCheck"}) &&
          model::Contains(name, ".log.tmp") &&
          (!newest || entry.last_write_time(absent) > newest->last_write_time(absent))) {
        newest = entry;
      }
    }
  }
  if (!newest) return std::nullopt;
  return newest->path();
}

// The program's main may have changed the filter, so the one in its arguments counts too.
void EraseFiltersOf(const model::ProcessInfo& process, std::set<std::string>& filters) {
  constexpr std::string_view kFlag = "--gtest_filter=";
  filters.erase(process.filter);
  for (const std::string& argument : process.arguments) {
    filters.erase(std::string(model::WithoutPrefix(argument, {kFlag})));
  }
}

}  // namespace

std::optional<formats::CTestRun> TestsThatCTestRan(const std::string& program) {
  const std::optional<fs::path> path = FindOpenLog();
  if (!path) return std::nullopt;
  std::ifstream log(*path);
  if (!log) return std::nullopt;
  return formats::ReadCTestRun(log, program);
}

void RecordMissingReports(const std::string& program, std::set<std::string> filters,
                          const std::string& folder) {
  if (fs::is_directory(folder)) {
    for (const std::string& path : ListReportFiles(folder)) {
      try {
        EraseFiltersOf(formats::ParseReport(formats::ReadFileBytes(path), path).process, filters);
      } catch (const model::InputError&) {
        continue;  // The gate reports the bad file when it reads the folder.
      }
    }
  }
  model::ProcessInfo process = formats::DescribeThisProcess();
  process.program = program;
  for (const std::string& filter : filters) {
    process.filter = filter;
    process.arguments = {program, "--gtest_filter=" + filter};
    formats::ReportWriter(folder, process)
        .Finish("CTest ran " + filter +
                " and it left no report. Its output says why if it stopped before its tests. "
                "Otherwise link leakgate::gtest_main or another framework's adapter");
  }
}

}  // namespace leakgate::cli
