#pragma once

// The process's one JVM, once it has been found.

#include <jni.h>
#include <jvmti.h>

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>

#include "runtime/basics.hpp"

namespace leakgate::jvm {

struct JavaVm {
  JavaVM* vm = nullptr;
  jvmtiEnv* jvmti = nullptr;
  // The original JNI functions, from before the hooks. leakgate's own calls use these.
  const JNINativeInterface_* jni = nullptr;
  JNIInvokeInterface_ invoke{};
  int jdk_version = 0;                         // Such as 8 or 21.
  std::optional<std::ptrdiff_t> state_offset;  // From a JNIEnv to its thread's state in HotSpot.
  std::ptrdiff_t env_offset = 0;               // From HotSpot's record of a thread to its JNIEnv.
  std::atomic<bool> alive{false};              // Set last, and cleared when the JVM dies.
};

inline JavaVm java_vm;

// This thread's JNIEnv, or null if the thread is not attached.
JNIEnv* CurrentEnv();

// The address of HotSpot's record of a live thread, or 0.
runtime::Address RecordOfThread(JNIEnv* env, jthread thread);

// Whether this thread may call into the JVM. False while it runs the JVM's own code, or a foreign
// function that is marked critical: a call from there would crash the JVM.
bool IsInNativeState(JNIEnv* env);

// While a Visit exists, this thread can call into the JVM. Afterwards the thread is as it was:
// attached or not, with the same local references and pending exception. Throws
// check::Inconclusive.
class Visit {
 public:
  Visit();
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

  [[nodiscard]] JNIEnv* env() const { return env_; }

 private:
  JNIEnv* env_ = CurrentEnv();
  bool attached_here_ = false;
  jthrowable pending_ = nullptr;
};

// Throws check::Inconclusive with "the JVM refused to `what`", unless `error` is JVMTI_ERROR_NONE.
void Require(jvmtiError error, const char* what);

// Owns an array that a JVMTI function has allocated.
template <typename T>
class JvmtiArray {
 public:
  JvmtiArray() = default;
  JvmtiArray(const JvmtiArray&) = delete;
  JvmtiArray& operator=(const JvmtiArray&) = delete;
  ~JvmtiArray() { java_vm.jvmti->Deallocate(reinterpret_cast<unsigned char*>(items)); }

  [[nodiscard]] T* begin() const { return items; }
  [[nodiscard]] T* end() const { return items + count; }

  T* items = nullptr;
  jint count = 0;
};

inline std::string TextOf(const JvmtiArray<char>& text) {
  return text.items == nullptr ? "" : text.items;
}

}  // namespace leakgate::jvm
