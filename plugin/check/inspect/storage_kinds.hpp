#pragma once

#include "check/names/stack_names.hpp"
#include "runtime/scan/storage_kinds.hpp"

namespace leakgate::check {

// What the blocks of `stack` are, as far as its frames prove. In doubt they are nothing special,
// and everything in them counts.
runtime::StorageKind ProveStorageKind(StackNames& names, runtime::StackId stack);

// The part that needs only the frames' names. `sized_by` is set to the frame whose debug data has
// the size of an element, if that is needed.
runtime::StorageKind StorageKindOf(const model::Stack& frames, const model::Frame*& sized_by);

}  // namespace leakgate::check
