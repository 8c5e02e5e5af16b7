#pragma once

#include "check/names/stack_names.hpp"

namespace leakgate::check {

// Whether GoogleTest forked this process for a death test. Call it in the child, from a fork
// handler.
bool IsForkOfDeathTest(StackNames& names);

}  // namespace leakgate::check
