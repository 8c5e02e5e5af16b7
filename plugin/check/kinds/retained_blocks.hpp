#pragma once

#include <vector>

#include "check/inspect/inspector.hpp"

namespace leakgate::check {

// Without them, GoogleTest's code cannot be told from the program's.
bool ProgramHasSymbols(StackNames& names);

// What the window has left behind that the program can still reach, each group with its holders.
// Throws Inconclusive.
std::vector<model::Finding> FindRetained(Inspector& inspector, const Window& window,
                                         const void* frame);

// The same for all that the program's code allocated, also if only the framework, a library or an
// ignored block holds it.
std::vector<model::Finding> FindHeld(Inspector& inspector, const Window& window, const void* frame);

}  // namespace leakgate::check
