#pragma once

namespace leakgate::check {

// Under `leakgate run`, ends the check of the whole program in favour of one for each test. Hold
// the session's mutex.
void YieldToListener();

// Under `leakgate run`, checks the program now, and not at its end.
void EndProgramCheck(const void* frame);

}  // namespace leakgate::check
