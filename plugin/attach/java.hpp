#pragma once

// The JVM's part in a recording, if the process has one: Java frames and JNI resources.

#include <string>
#include <vector>

#include "runtime/unwind/stack_depot.hpp"

namespace leakgate::attach {

struct JniRecord {
  runtime::Address inverted_handle;  // So that no scan finds this copy.
  runtime::StackId stack;
  bool is_to_class;
};

// Gives a warning if there is a JVM that cannot be hooked, or else an empty string.
std::string HookJvm();
void UnhookJvm();

// The references, characters and elements that were taken since HookJvm and not given back.
std::vector<JniRecord> ListJniResources();

}  // namespace leakgate::attach
