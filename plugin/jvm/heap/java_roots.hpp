#pragma once

#include "runtime/scan.hpp"

// Finds the roots in the Java heap. Java code holds a native block by a handle: the block's address
// in a `long` of a live object. A direct buffer's address is one too.

namespace leakgate::jvm {

// Sets `request.given_roots` to the handles. Global references in `request.watched` are not
// followed, because a lost block can hold a reference to the very object that holds the block.
// Returns the number of such references.
std::size_t FindJavaRoots(runtime::ScanRequest& request);
// Like FindJavaRoots, but does not follow weak references or any other java.lang.ref.Reference. So
// it finds only handles that a garbage collection would not drop.
void FindStrongJavaRoots(runtime::ScanRequest& request);

// A JVM that has ended cannot be walked. KeepLastJavaRoots records the blocks that Java holds at
// that moment, and GiveLastJavaRoots makes them roots of later scans.
void KeepLastJavaRoots();
void GiveLastJavaRoots(runtime::ScanRequest& request);

}  // namespace leakgate::jvm
