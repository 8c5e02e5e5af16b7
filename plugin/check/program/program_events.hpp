#pragma once

namespace leakgate::check {

// Called when a test listener is installed. Under `leakgate run`, cancels the check of the whole
// program, since each test is now checked. The caller must hold the session's mutex.
void YieldToListener();

// Under `leakgate run`, checks the program now, and not at its end.
void EndProgramCheck(const void* frame);

}  // namespace leakgate::check
