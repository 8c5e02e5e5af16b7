#pragma once

// jemalloc, tcmalloc and mimalloc have functions of their own, such as mallocx and mi_free, which
// make and free blocks behind our hooks' backs. If we exported those names, programs that probe for
// them would detect an allocator that is absent. So their callers are rebound to stand-ins.

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// The stand-in for the allocator's function `name` at `function`, or 0 if it needs none.
Address StandInFor(const char* name, Address function);

}  // namespace leakgate::runtime
