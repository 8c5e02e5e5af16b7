#pragma once

#include <link.h>

namespace leakgate::runtime {

// Whether the module holds jemalloc, tcmalloc or mimalloc.
bool IsWholeAllocator(const link_map& module);

// Redirects to our hooks the allocator calls that symbol interposition alone would miss. Call it
// before a second thread exists. False if some calls can still bypass the hooks.
bool RebindAllocatorFunctions();

}  // namespace leakgate::runtime
