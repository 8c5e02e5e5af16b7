#pragma once

#include "check/names/stack_names.hpp"
#include "runtime/scan.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {

// What the blocks of `stack` are, as far as its frames prove. In doubt they are nothing special,
// and everything in them counts.
runtime::StorageKind ProveStorageKind(StackNames& names, runtime::StackId stack);

}  // namespace leakgate::check
