#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/values/report.hpp"

namespace leakgate::formats {

// Whether a file that starts with these bytes, in any encoding, is JSON and so no heap dump.
bool LooksLikeReport(std::string_view first_bytes);

// Throws model::InputError if the report is cut, corrupt or of a newer format.
model::Report ParseReport(std::string bytes, const std::string& file_name);

// The pieces of a stream such as `cat reports/*.json`. Text of any other shape is one piece.
std::vector<std::string> SplitReports(std::string bytes);

}  // namespace leakgate::formats
