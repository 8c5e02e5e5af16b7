#pragma once

// The only calls that lead from the runtime to a higher layer. They are bound at link time
// because libjvm.so can allocate, and libgtest.so read its variables, before any constructor of
// ours could register a callback.

#include <cstdint>
#include <string_view>

namespace leakgate::runtime {

enum class EntryPoint : std::uint8_t;
struct CallSite;
struct Module;
struct Origin;

struct JavaFrameName {
  std::string_view function;
  std::string_view file;
  std::uint32_t line = 0;
};

namespace upcall {

// What getenv returns for GTEST_STREAM_RESULT_TO, given its real value. Defined in check/prebuilt.
const char* ServerForEvents(const char* value);

// plugin/jvm defines the others, and jvm/absent does in a build without a JDK.

// Called under a lock for each newly seen module. Sets `settings.beside_jvm` if it is a JVM.
void NoticeModule(const Module& module);

// Replaces CaptureOrigin once a JVM is loaded. It tells the JVM's own allocations from the
// program's, and adds Java frames to the program's stacks. It may briefly call LeaveRuntime.
Origin CaptureBesideJvm(CallSite site, EntryPoint entry);

// Takes no lock and does not allocate.
JavaFrameName NameOfJavaFrame(std::uint32_t id);

}  // namespace upcall
}  // namespace leakgate::runtime
