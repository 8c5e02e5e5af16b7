#pragma once

namespace leakgate::check {

// Called when a test listener is installed. Under `leakgate run`, cancels the check of the whole
// program, since each test is now checked. The caller must hold the session's mutex.
void YieldToListener();

// Whether the program was built with an adapter, which `leakgate test` then leaves the tests to.
inline bool has_adapter = false;

// Follows forks and execs for the option `children`, once the session has begun its run. The caller
// must hold the session's mutex.
void FollowChildren();

// Under `leakgate run`, checks the program now, and not at its end.
void EndProgramCheck(const void* frame);

}  // namespace leakgate::check
