#pragma once

namespace leakgate::check {

// The name of the sanitizer in this process, or "Valgrind", or null.
const char* Sanitizer();

// Tests that the hooks see a malloc and a new, and that /proc is readable. Throws
// model::InputError, with the cause and the remedy, if checks cannot work in this process.
void ProveThatChecksWork();

}  // namespace leakgate::check
