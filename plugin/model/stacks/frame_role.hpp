// Tells whose code a frame is, so that messages and fingerprints can keep just the user's frames.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/values/frame.hpp"

namespace leakgate::model {

enum class FrameRole : std::uint8_t {
  kUser,
  kAllocator,        // malloc, operator new, an allocator's insides, and leakgate's own frames.
  kStandardLibrary,  // The C and C++ libraries, templates instantiated in the user's code included.
  kFramework,        // A test framework, or gMock.
  kLoader,
  kJvm,  // The JVM, the JDK's native libraries and classes, and the wrappers in jni.h.
};

// Judges by whatever the frame has: its name, its source file or only its module.
FrameRole RoleOf(const Frame& frame);
FrameRole RoleOf(const SharedFrame& frame);

// Whether the frame allocates for whoever calls it: the allocator, the C and C++ libraries, and the
// JDK's classes.
bool WorksForCaller(const Frame& frame);

// Whether the frame is a hook or a wrapper in libleakgate.so.
bool IsLeakgateFrame(const Frame& frame);

// Whether a Java class or method is JNA's. That is a library like any other, although its package
// looks like one of the JDK's.
bool IsJnaName(std::string_view name);

// Whether the frame is in a shared library of the system's, or in JNA.
bool IsInInstalledLibrary(const Frame& frame);

// The same, or there are signs of other people's code: its folder, its Java package, or that it
// lacks the debug data that `test` has. `test` may be null. Many libraries show no such sign.
bool LooksLikeLibrary(const Frame& frame, const Frame* test);

// Whether the frame is the part of a harness that calls tests and fixtures.
bool IsTestRunner(const Frame& frame);

}  // namespace leakgate::model
