#pragma once

#include <link.h>

namespace leakgate::runtime {

// Whether the module holds jemalloc, tcmalloc or mimalloc.
bool IsWholeAllocator(const link_map& module);

// Leads to the hooks those calls that link order alone would let past them. Call it before a second
// thread exists. False if some can still pass.
bool RebindAllocatorFunctions();

}  // namespace leakgate::runtime
