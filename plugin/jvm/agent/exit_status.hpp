#pragma once

// Fails a JVM's run when no test is there to take the failure. As the process ends, the reason is
// printed, and an exit status of 0 becomes 1. Build tools report that as a failed build.

#include <string>

namespace leakgate::jvm {

void FailAtExit(const std::string& reason);

// For tests that ran unchecked. Fails at exit, unless NoteCheckedTest is called before or after.
void RequireCheckedTest(const std::string& reason);
void NoteCheckedTest();

}  // namespace leakgate::jvm
