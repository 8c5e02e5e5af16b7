#pragma once

// The next allocator's realloc would free the old address at once, past the quarantine. So a block
// is moved here, by allocating, copying and freeing.

#include <cstddef>

namespace leakgate::runtime {

// Call it inside a ScopedRuntime, and record the block that it gives. As in realloc, null means
// that it has freed the block if `size` is 0, and else has failed.
void* Resize(void* memory, std::size_t size);

// For a call from inside a hook, or with tracking off.
void* ResizeUntracked(void* memory, std::size_t size);

}  // namespace leakgate::runtime
