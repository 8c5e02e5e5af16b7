#pragma once

// The kind `unclosed`: blocks that a Cleaner or a finalizer freed, where the program could have.

#include <vector>

#include "check/inspect/inspector.hpp"

namespace leakgate::jvm {

// Call it before the first scope that is to be judged.
void WatchForCleanups();

// Collects garbage if the scope has left blocks. Throws check::Inconclusive.
std::vector<model::Finding> FindUnclosed(check::Inspector& inspector, check::Scope& scope);

}  // namespace leakgate::jvm
