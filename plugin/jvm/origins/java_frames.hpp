#pragma once

// Gives each location in Java code an id, for use in stacks. A location's name is looked up when it
// is first seen, because its class can be unloaded before a finding needs the name.

#include <jvmti.h>

#include <cstdint>
#include <vector>

#include "model/values/frame.hpp"

namespace leakgate::jvm {

// Reserved ids. Each stands in for the whole stack of a block that the program did not allocate.
constexpr std::uint32_t kJdkFrame = 1;
constexpr std::uint32_t kLibjvmFrame = 2;
constexpr std::uint32_t kUnsafeFrame = 3;
constexpr std::uint32_t kLeakgateFrame = 4;

struct JavaFrame {
  std::uint32_t id = 0;
  bool is_native = false;
  bool is_jdks = false;
  bool is_generated = false;        // A lambda's adapter or a method handle's.
  bool only_forwards = false;       // Reflection, or a frame between System.load and the library.
  bool loads_library = false;       // The native method that calls dlopen and JNI_OnLoad.
  bool is_test_runner = false;      // All frames further out are JUnit's.
  bool waits = false;               // Object.wait or Unsafe.park.
  bool runs_cleanup = false;        // The loop of a Cleaner's thread or the Finalizer's.
  bool handles_references = false;  // The loop of the thread that runs JDK 8's Cleaners.
  bool awaits_references = false;
  bool takes_memory = false;         // A native method of the JDK's that allocates for its caller.
  bool hands_descriptor_on = false;  // Part of the JDK that opens a file or socket for its caller.
  bool hands_memory_on = false;      // Part of the JDK that gives such memory to its own caller.
};

// Call these inside a check::InternalWork.
void LookUpFrames(JNIEnv* env, const jvmtiFrameInfo* frames, jint count,
                  std::vector<JavaFrame>& found);
// At most `most` of this thread's innermost Java frames, ending at the test runner.
std::vector<JavaFrame> CurrentJavaFrames(JNIEnv* env, std::uint32_t most);

// Naming a frame creates a local reference, which cannot be deleted inside a critical section. Call
// this when the JDK's code ends its last critical section, to delete those references.
void DeleteDeferredReferences(JNIEnv* env);

// A new id, for a frame that names a JNI function in a snapshot.
std::uint32_t FrameOfJniFunction(const char* function);

model::Frame NameJavaFrame(std::uint32_t id);

}  // namespace leakgate::jvm
