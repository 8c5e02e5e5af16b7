#pragma once

namespace leakgate::runtime {

// A number that happens to equal a block's address hides that block's leak. This keeps blocks from
// the addresses at which that is likely. Call it before the allocator is first used.
void KeepHeapAwayFromSmallNumbers();

}  // namespace leakgate::runtime
