#pragma once

namespace leakgate::runtime {

// Arranges for leakgate to see the sanitizer's allocations, and sets `sanitizer.is_joined` if it
// does. Unless `is_wanted`, it arranges for the sanitizer to work as if it were alone. Call it
// before any constructor has allocated.
void JoinSanitizer(bool is_wanted);

}  // namespace leakgate::runtime
