#pragma once

// The search for leaks in a process with a JVM. Each stage runs only while suspects remain:
// 1. Scan native memory, except the JVM's own.
// 2. Scan again, with the handles that strongly reachable Java objects hold as roots.
// 3. Collect garbage, and let Cleaners and finalizers free what they own.
// 4. Scan again, with the handles of all live Java objects as roots.

#include <vector>

#include "check/inspect/inspector.hpp"
#include "check/inspect/lost_blocks.hpp"

namespace leakgate::jvm {

// Implements check::JvmSupport::FindLost.
std::vector<check::ScopeFindings> SearchInStages(check::Inspector& inspector,
                                                 const check::Window* window,
                                                 runtime::ScanRequest& request);

// Implements check::JvmSupport::AddRoots.
void AddJavaRoots(runtime::ScanRequest& request);

}  // namespace leakgate::jvm
