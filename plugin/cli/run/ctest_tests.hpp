#pragma once

#include <string>
#include <vector>

#include "cli/run/run_environment.hpp"
#include "formats/io/ctest_names.hpp"

namespace leakgate::cli {

// Asks `ctest` for the tests of the project that `command` will test. Runs none of them. Throws if
// it gives no list.
std::vector<formats::CTestEntry> ListCTestTests(const std::string& ctest,
                                                const std::vector<std::string>& command,
                                                const ScratchFolder& scratch);

}  // namespace leakgate::cli
