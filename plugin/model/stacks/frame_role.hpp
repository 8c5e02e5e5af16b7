// Tells whose code a frame is, so that messages and fingerprints can keep just the user's frames.
#pragma once

#include <cstdint>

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

// Whether the frame is a hook or a wrapper in libleakgate.so.
bool IsLeakgateFrame(const Frame& frame);

// Whether the frame is the part of a harness that calls tests and fixtures.
bool IsTestRunner(const Frame& frame);

}  // namespace leakgate::model
