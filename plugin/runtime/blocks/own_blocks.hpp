#pragma once

#include "runtime/core/address.hpp"
#include "runtime/unwind/entry_point.hpp"

namespace leakgate::runtime {

// For an allocation made while leakgate's upper layers run: whether the block is BlockState::kOwn,
// and so is never scanned. Blocks that the C library and the loader allocate on our behalf are not,
// because they can hold the program's pointers.
bool MakesOwnBlock(EntryPoint entry, Address caller);

}  // namespace leakgate::runtime
