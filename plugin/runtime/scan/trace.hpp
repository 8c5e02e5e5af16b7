#pragma once

// With LEAKGATE_DEBUG_TRACE=1, these say on standard error why a block was or was not reached.

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"
#include "runtime/scan/marker.hpp"

namespace leakgate::runtime {

void TraceDeadWord(Address address, const Block& target, const char* reason);
void TraceUserOfStorage(Address address, const Block& buffer);

// Gives each suspect's chain of holders, or says that it has none.
void TraceSearch(const char* kind, const Marker& marker, const MappedVector<Root>& roots,
                 const MappedVector<Block>& suspects);

}  // namespace leakgate::runtime
