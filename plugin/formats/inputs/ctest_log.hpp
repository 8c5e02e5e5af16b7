#pragma once

#include <iosfwd>
#include <set>
#include <string>

namespace leakgate::formats {

// What CTest's log shows of one program.
struct CTestRun {
  bool has_run = false;
  // For each of its tests, the --gtest_filter or else the first argument. Only the commands that
  // leakgate_discover_tests writes count.
  std::set<std::string> filters;
  // Such as "with ThreadSanitizer", if it has said that it was built so that it checks nothing.
  std::string unchecked_build;
};

CTestRun ReadCTestRun(std::istream& log, const std::string& program);

}  // namespace leakgate::formats
