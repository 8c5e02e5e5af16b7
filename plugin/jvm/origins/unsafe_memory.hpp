#pragma once

// Tracks the native memory that Java code allocates through Unsafe, as every direct buffer does.

#include <jni.h>

#include "model/values/finding.hpp"
#include "runtime/unwind/call_site.hpp"

namespace leakgate::jvm {

// The JDK's instance of jdk.internal.misc.Unsafe, valid for the current Visit. Throws
// check::Inconclusive.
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

// From now on, Unsafe's blocks are told apart from libjvm's other blocks. That costs a stack
// capture for every allocation by libjvm.
void WatchUnsafeMemory(JNIEnv* env);

// Call it inside an allocation hook whose caller is libjvm.
bool IsUnsafeAllocation(const runtime::CallSite& site);

model::Amount OutstandingUnsafeMemory();

}  // namespace leakgate::jvm
