#pragma once

namespace leakgate::runtime {

// Notes that the runtime's records are incomplete. The program carries on, and every later check is
// inconclusive. `cause` must be a string literal. Only the first cause is kept.
void RecordFault(const char* cause);

// The recorded cause, or null.
const char* Fault();

}  // namespace leakgate::runtime
