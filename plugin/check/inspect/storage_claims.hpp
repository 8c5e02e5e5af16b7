#pragma once

#include "check/names/stack_names.hpp"
#include "runtime/scan/spare_storage.hpp"

namespace leakgate::check {

// A pointer in a container's spare capacity, such as the one that pop_back leaves behind, is stale.
// The scan recognises a container by its layout alone, and so can only claim to have found one.
// This function confirms the claim if the buffer's allocation stack names that container. In doubt
// the claim is false, and every pointer in the buffer counts.
runtime::StorageClaim JudgeClaim(StackNames& names, runtime::StorageClaim claim);

}  // namespace leakgate::check
