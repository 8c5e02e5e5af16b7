#pragma once

// The only calls that lead from the runtime to a higher layer. plugin/jvm defines them, and
// jvm/absent does in a build without a JDK. They are bound at link time because libjvm.so can
// allocate before any constructor of ours could register a callback.

#include <cstdint>

namespace leakgate::runtime {

enum class EntryPoint : std::uint8_t;
struct CallSite;
struct Module;
struct Origin;

namespace upcall {

// Called under a lock for each module when it is first met. Sets `settings.beside_jvm` for a JVM.
void NoticeModule(const Module& module);

// Tells a JVM's own allocations from the program's, and adds Java frames to the program's. It may
// leave the runtime for a moment.
Origin CaptureBesideJvm(CallSite site, EntryPoint entry);

}  // namespace upcall
}  // namespace leakgate::runtime
