#pragma once

// The search for what is lost beside a JVM. Each stage runs only while something is in question:
//   1. Scan native memory, less the JVM's own.
//   2. Collect, and let Cleaners and finalizers free what they own.
//   3. Scan again, with the handles that live Java objects hold as roots.

#include <vector>

#include "check/inspect/inspector.hpp"
#include "check/inspect/lost_blocks.hpp"

namespace leakgate::jvm {

// As check::Extension::FindLost.
std::vector<check::ScopeFindings> SearchInStages(check::Inspector& inspector,
                                                 const check::Window* window,
                                                 runtime::ScanRequest& request);

// Readies a request that wants to know who holds its suspects.
void AddJavaRoots(runtime::ScanRequest& request);

}  // namespace leakgate::jvm
