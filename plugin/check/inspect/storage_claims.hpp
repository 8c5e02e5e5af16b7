#pragma once

#include "check/inspect/stack_names.hpp"
#include "runtime/scan/spare_storage.hpp"

namespace leakgate::check {

// Decides from the frames that allocated some storage whether it is the container that it looks
// like. In doubt it is not, and so all of it owns what it points to.
runtime::StorageClaim JudgeClaim(StackNames& names, runtime::StorageClaim claim);

}  // namespace leakgate::check
