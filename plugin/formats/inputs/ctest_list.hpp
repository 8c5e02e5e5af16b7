#pragma once

#include <string>
#include <vector>

#include "formats/io/ctest_names.hpp"

namespace leakgate::formats {

// Reads the output of `ctest --show-only=json-v1`. Throws model::InputError.
std::vector<CTestEntry> ParseCTestList(const std::string& text);

}  // namespace leakgate::formats
