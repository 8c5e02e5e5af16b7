#pragma once

// Numbers for the places in Java code. Each is named when it is first seen, because its class can
// be unloaded before a finding needs the name.

#include <jvmti.h>

#include <cstdint>
#include <vector>

#include "model/values/frame.hpp"

namespace leakgate::jvm {

// In place of a stack, for what is not the program's.
constexpr std::uint32_t kJdkFrame = 1;
constexpr std::uint32_t kLibjvmFrame = 2;
constexpr std::uint32_t kUnsafeFrame = 3;  // Told from the rest of libjvm's only on request.

struct JavaFrame {
  std::uint32_t id = 0;
  bool is_native = false;
  bool is_jdks = false;
  bool is_generated = false;    // A lambda's adapter or a method handle's.
  bool only_forwards = false;   // Reflection, or the way from System.load to the library.
  bool loads_library = false;   // The native method that calls dlopen and JNI_OnLoad.
  bool is_test_runner = false;  // Beyond it lies only JUnit.
  bool waits = false;           // Object.wait or Unsafe.park.
  bool runs_cleanup = false;    // The loop of a Cleaner's thread or the Finalizer's.
  bool awaits_references = false;
};

// Call these inside a check::InternalWork.
void LookUpFrames(JNIEnv* env, const jvmtiFrameInfo* frames, jint count,
                  std::vector<JavaFrame>& found);
// This thread's innermost frames, no further than the test runner.
std::vector<JavaFrame> CurrentJavaFrames(JNIEnv* env, std::uint32_t most);

// Naming a frame makes a local reference, which cannot be deleted inside a critical section. Call
// this when the JDK's last one ends.
void DeleteDeferredReferences(JNIEnv* env);

model::Frame NameJavaFrame(std::uint32_t id);

}  // namespace leakgate::jvm
