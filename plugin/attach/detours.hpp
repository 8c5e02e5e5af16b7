#pragma once

// Redirects the calls of a running process, and undoes that.

#include <link.h>

#include <vector>

#include "runtime/core/address.hpp"

namespace leakgate::attach {

struct Detour {
  const link_map* library;  // The one that exports `name`. It must never be unloaded.
  const char* name;
  runtime::Address from;
  runtime::Address to;
};

// Changes each function's symbol, for callers that the loader has yet to bind, and each copy of its
// address in a module's import table or variables. False if the system has refused a change.
bool Divert(const std::vector<Detour>& detours);

}  // namespace leakgate::attach
