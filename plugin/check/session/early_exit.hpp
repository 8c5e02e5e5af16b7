#pragma once

// If a test or a set-up calls exit(0), the remaining tests are never checked, yet the run would
// pass. These functions make such a run fail.

#include <string>

namespace leakgate::check {

// Between these two calls, exit, quick_exit and _exit print the scope that they cut short, and
// status 0 becomes 1.
void ForbidExitDuring(const std::string& scope_label);
void AllowExit();

}  // namespace leakgate::check
