#pragma once

#include <vector>

#include "check/inspect/inspector.hpp"

namespace leakgate::check {

// Gives the threads that the scope started a short time to end.
void LetThreadsFinish(Inspector& inspector, Scope& scope);

// The kind `thread`: threads that the scope started and that still run or were never joined.
std::vector<model::Finding> FindLeftThreads(Inspector& inspector, Scope& scope);

}  // namespace leakgate::check
