#pragma once

// The handles that Java holds: `long` values in live objects, which include the addresses of direct
// buffers.

#include "runtime/scan/scan.hpp"

namespace leakgate::jvm {

// Sets the request's given roots. The global references that it watches are not followed: a lost
// block can hold a reference to the very object that holds the block. Gives their number.
std::size_t FindJavaRoots(runtime::ScanRequest& request);
// Only those that no weak or other java.lang.ref.Reference leads to. No collection can drop them.
void FindStrongJavaRoots(runtime::ScanRequest& request);

// What Java held when the JVM died stays held, since nothing can be asked of it any more.
void KeepLastJavaRoots();
void GiveLastJavaRoots(runtime::ScanRequest& request);

}  // namespace leakgate::jvm
