#pragma once

#include <jni.h>

#include <functional>
#include <string>

namespace leakgate::jvm {

constexpr const char* kNoJvmti = "this JVM does not offer JVMTI, through which leakgate sees Java.";

// Null if this libjvm.so, a handle from dlopen, has created none.
JavaVM* CreatedJvm(void* libjvm);

// Calls `work` with this thread attached to the JVM, and gives its result, or why it could not.
std::string WhileAttached(JavaVM* vm, const std::function<std::string()>& work);

// Fills in `java_vm`, on an attached thread. Returns why that is not possible, or an empty string.
std::string ConnectToJvm(JavaVM* vm, void* libjvm);

}  // namespace leakgate::jvm
