#pragma once

#include <cstdint>

#include "runtime/stack.hpp"

namespace leakgate::jvm {

// Which of the JDK's classes frees a block that Java code has asked the JDK for.
enum class JdkOwner : std::uint8_t {
  kNone,
  kDirectBuffer,  // Only its Cleaner can.
  kArena,         // close() does. An automatic Arena has only a Cleaner, and any other has none.
  kZlibStream,    // A Deflater or an Inflater: end() does, or else its Cleaner.
};

JdkOwner JdkOwnerOf(runtime::StackId stack);

}  // namespace leakgate::jvm
