#pragma once

#include <string>

#include "model/verdicts/baseline.hpp"

namespace leakgate::formats {

// Sets Baseline::today from the clock. Both throw model::InputError.
model::Baseline ReadBaseline(const std::string& path);
model::Baseline ParseBaseline(const std::string& text, const std::string& file_name);

// Sorted, with one line for each cap.
std::string FormatBaseline(const model::Baseline& baseline);

}  // namespace leakgate::formats
