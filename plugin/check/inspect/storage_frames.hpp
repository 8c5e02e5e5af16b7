#pragma once

// What the names in an allocating stack prove about the block.

#include "model/values/frame.hpp"
#include "runtime/scan.hpp"

namespace leakgate::check {

// Which container the block belongs to. If the size of an element is needed too, `sized_by` is set
// to the frame whose debug data has it.
runtime::StorageKind StorageKindOf(const model::Stack& frames, const model::Frame*& sized_by);

// Whether the line table puts the call in std::allocator, while the debug data has no such frame.
// The instruction after the call receives the buffer, so its frames then stand in.
bool LacksAllocatorsFrames(const model::Stack& frames);
runtime::StorageKind StorageKindAfterCall(const model::Stack& frames);

bool HasNoOffsets(const model::Stack& frames);

}  // namespace leakgate::check
