#pragma once

#include <optional>
#include <set>
#include <string>

#include "formats/inputs/ctest_log.hpp"

namespace leakgate::cli {

// The tests of `program` that the CTest which started this process has run so far.
// Nothing if no running CTest's log lies in the working directory or above it.
std::optional<formats::CTestRun> TestsThatCTestRan(const std::string& program);

// Writes an error report in `folder` for each test in `filters` that left no report there, so that
// a later gate on another machine also learns of it.
void RecordMissingReports(const std::string& program, std::set<std::string> filters,
                          const std::string& folder);

}  // namespace leakgate::cli
