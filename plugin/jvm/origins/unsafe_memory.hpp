#pragma once

// Tracks the native memory that Java code allocates through Unsafe, as every direct buffer does.

#include <jni.h>

#include "model/values/finding.hpp"

namespace leakgate::jvm {

// The JDK's instance of Unsafe, valid for the current Visit. Throws check::Inconclusive.
class Unsafe {
 public:
  explicit Unsafe(JNIEnv* env);

  [[nodiscard]] jobject object() const { return object_; }
  [[nodiscard]] jmethodID Method(const char* name, const char* signature) const;

 private:
  JNIEnv* env_;
  jclass type_;
  jobject object_;
};

// Wraps the native methods by which Unsafe allocates, so that each block is charged to its Java
// caller. The malloc hook cannot do that: it is called from inside the JVM, where Java frames
// cannot be asked for. False if Unsafe has no such methods.
bool WrapUnsafe(JNIEnv* env);

// The hook of RegisterNatives, which WrapUnsafe needs.
jint JNICALL RegisterNativesAndWrapUnsafe(JNIEnv* env, jclass type, const JNINativeMethod* methods,
                                          jint count);

model::Amount OutstandingUnsafeMemory();

}  // namespace leakgate::jvm
