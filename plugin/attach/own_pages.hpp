#pragma once

// Remembers the pages that the runtime maps for itself. They are full of blocks' addresses, and
// must be left out when all other memory is a root.

#include "runtime/base/mapped_vector.hpp"

namespace leakgate::attach {

// Call it before the runtime maps anything.
void WatchOwnPages();

void ListOwnPages(runtime::MappedVector<runtime::Range>& ranges);

}  // namespace leakgate::attach
