#pragma once

// CTest does not tell a test its name. So `leakgate test` stores CTest's list in a folder, where a
// process can look itself up by its command without reading the whole list.

#include <string>
#include <vector>

namespace leakgate::formats {

struct CTestEntry {
  std::string name;
  std::vector<std::string> command;  // Empty if its program has not been built.
  std::string working_directory;
  std::vector<std::string> environment;  // NAME=VALUE.
};

// Throws model::InputError.
void StoreCTestNames(const std::vector<CTestEntry>& tests, const std::string& folder);

// The name of the test that has `command` and this process's working directory and environment.
// Empty if there is none.
std::string FindCTestName(const std::vector<std::string>& command, const std::string& folder);

}  // namespace leakgate::formats
