#pragma once

// Reads the settings that the program or its CI job has made for LeakSanitizer.

#include <vector>

#include "model/suppressions/suppression.hpp"

namespace leakgate::check {

// True if the program defines __lsan_is_turned_off() and it returns nonzero.
bool IsLsanTurnedOff();

// Whether the program's sanitizer has the option detect_leaks=0.
bool IsLeakDetectionOff();

// The rules of __lsan_default_suppressions(), and of the file that `suppressions=` names in
// LSAN_OPTIONS or __lsan_default_options(). Throws model::InputError if they are malformed.
std::vector<model::SuppressionRule> LsanSuppressions();

}  // namespace leakgate::check
