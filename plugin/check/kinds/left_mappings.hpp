#pragma once

#include <vector>

#include "check/inspect/inspector.hpp"

namespace leakgate::check {

// The kind `mmap`: the mappings that the scope created and has not unmapped.
std::vector<model::Finding> FindLeftMappings(Inspector& inspector, Scope& scope);

}  // namespace leakgate::check
