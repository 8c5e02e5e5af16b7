#pragma once

// The native memory that Java code takes through Unsafe, as every direct buffer does.

#include <jni.h>

#include "model/values/finding.hpp"
#include "runtime/unwind/call_site.hpp"

namespace leakgate::jvm {

// The JDK's own instance, for as long as a Visit lasts. Throws check::Inconclusive.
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

// From now on, such blocks are told from the JVM's own. That costs a stack for each of either.
void WatchUnsafeMemory(JNIEnv* env);

// For a call from libjvm, inside a hook.
bool IsUnsafeAllocation(const runtime::CallSite& site);

model::Amount OutstandingUnsafeMemory();

}  // namespace leakgate::jvm
