#pragma once

#include <vector>

#include "check/inspect/inspector.hpp"

namespace leakgate::check {

// Without symbols, GoogleTest's code cannot be told from the program's.
bool ProgramHasSymbols(StackNames& names);

// The kind `retained`: blocks allocated in the window that the program can still reach. Each
// finding has its chain of holders. Throws Inconclusive.
std::vector<model::Finding> FindRetained(Inspector& inspector, const Window& window,
                                         const void* frame);

// For the option show_held. Like FindRetained, but includes blocks that only the harness, a library
// or an ignored block holds.
std::vector<model::Finding> FindHeld(Inspector& inspector, const Window& window, const void* frame);

}  // namespace leakgate::check
