#pragma once

// The next allocator's realloc would free the old address at once, bypassing the quarantine. So we
// move the block ourselves, by allocating, copying and freeing.

#include <cstddef>

namespace leakgate::runtime {

// Call it inside a ScopedRuntime, and record the block that it returns. As with realloc, null means
// that the block was freed if `size` is 0, and failure otherwise.
void* Resize(void* memory, std::size_t size);

// For a call from inside a hook, or with tracking off.
void* ResizeUntracked(void* memory, std::size_t size);

}  // namespace leakgate::runtime
