#pragma once

#include "runtime/core/address.hpp"
#include "runtime/unwind/entry_point.hpp"

namespace leakgate::runtime {

// Of a call made while leakgate's upper layers work: whether its block can never hold a pointer of
// the program's. What the C library and the loader allocate on our behalf can.
bool MakesOwnBlock(EntryPoint entry, Address caller);

}  // namespace leakgate::runtime
