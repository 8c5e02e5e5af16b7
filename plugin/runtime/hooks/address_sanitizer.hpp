#pragma once

// AddressSanitizer keeps its allocator, so that it still finds its own errors, and tells the
// recorder of each block.

#include "runtime/process/sanitizer.hpp"

namespace leakgate::runtime {

// False if this version cannot be observed. Call it inside a ScopedRuntime.
bool ObserveAddressSanitizer(SanitizerSymbols& symbols);

}  // namespace leakgate::runtime
