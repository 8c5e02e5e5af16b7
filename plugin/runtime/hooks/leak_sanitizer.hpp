#pragma once

// leakgate takes the place of LeakSanitizer, whether that stands alone or is part of
// AddressSanitizer. A program calls a static runtime directly, so no symbol can be rebound. The
// runtime's functions are made to jump to ours instead.

#include "runtime/process/sanitizer.hpp"

namespace leakgate::runtime {

// Redirects the annotations and checks of <sanitizer/lsan_interface.h>. False if it cannot.
bool TakeOverAnnotations(SanitizerSymbols& symbols);

// For LeakSanitizer alone, whose allocator has no other use. False if it cannot.
bool TakeOverAllocator(SanitizerSymbols& symbols);

// From now on, leakgate answers for this process's leaks.
void SupersedeLeakSanitizer();

// Call it before LeakSanitizer's check at exit, or when checking is turned off. LeakSanitizer is
// told to ignore every block if it is superseded, and otherwise what the annotations have said.
void HandBackToLeakSanitizer();

}  // namespace leakgate::runtime
