#pragma once

// The ranges that ScopedRoot has declared to hold pointers.

#include "runtime/base/mapped_vector.hpp"
#include "runtime/core/address.hpp"

namespace leakgate::runtime {

void DeclareRoot(Range range);
void WithdrawRoot(Range range);
void CopyDeclaredRoots(MappedVector<Range>& ranges);

}  // namespace leakgate::runtime
