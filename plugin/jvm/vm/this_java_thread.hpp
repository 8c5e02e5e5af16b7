// What the JNI hooks know about the calling thread.
#pragma once

#include <cstdint>

#include "runtime/stack.hpp"

namespace leakgate::jvm {

class Upcall;

struct JavaThreadState {
  const Upcall* upcall;  // The innermost JNI call that is running Java code.
  std::uint32_t upcall_depth;
  // The Java stack from which the program is loading a library. Empty if the JDK loads it for
  // itself.
  runtime::StackId library_loader;
  std::uint32_t usual_frame_count;
  std::uint32_t open_critical_sections;
  bool critical_sections_are_copies;
  // Critical sections opened by the JDK's own code, which always ends them before it returns to
  // Java.
  std::uint32_t jdk_critical_sections;
  // Native code attached this thread to the JVM, so no return to Java frees its local references.
  bool is_attached_native;
};

// Trivial and initial-exec, because the malloc hook reads it and so the access must not allocate.
inline __thread JavaThreadState this_java_thread __attribute__((tls_model("initial-exec")));

}  // namespace leakgate::jvm
