#pragma once

// A program can protect or lock pages inside a block, and free the block in that state. An ordinary
// allocator unmaps such a block or returns the same address again, but here its pages go on to
// serve other blocks. So the block is marked, and its pages are restored when it is freed.

#include "runtime/blocks/block.hpp"

namespace leakgate::runtime {

// Marks the blocks that overlap `range`. It takes no lock.
void NoteAlteredPages(Range range);

// Call it when a marked block is freed, or realloc is done with its contents. Removes the mark.
void RestorePages(const Block& block);

}  // namespace leakgate::runtime
