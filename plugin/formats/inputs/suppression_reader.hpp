#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/suppressions/suppression.hpp"

namespace leakgate::formats {

// The leak rules of a file in LeakSanitizer's or Valgrind's syntax, whichever it is. Both throw
// model::InputError naming the file and the line.
std::vector<model::SuppressionRule> ReadSuppressions(const std::string& path);
std::vector<model::SuppressionRule> ParseSuppressions(std::string_view text,
                                                      const std::string& file_name);

}  // namespace leakgate::formats
