#pragma once

namespace leakgate::runtime {

// An integer that happens to equal a block's address looks like a pointer, and hides the block's
// leak. This keeps blocks away from the addresses where that is likely. Call it before the
// allocator is first used.
void KeepHeapAwayFromSmallNumbers();

// Chooses the addresses of the small heap and, above them, of the large heap.
void PlaceOwnHeaps();

}  // namespace leakgate::runtime
