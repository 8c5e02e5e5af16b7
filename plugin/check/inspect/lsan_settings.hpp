#pragma once

// What a program or its job has set up for LeakSanitizer.

#include <vector>

#include "model/suppressions/suppression.hpp"

namespace leakgate::check {

// By the program's __lsan_is_turned_off().
bool IsLsanTurnedOff();

// The rules of __lsan_default_suppressions(), and of the file that `suppressions=` names in
// LSAN_OPTIONS or __lsan_default_options(). Throws model::InputError if they are malformed.
std::vector<model::SuppressionRule> LsanSuppressions();

}  // namespace leakgate::check
