#pragma once

// The process's one JVM, once it has been found.

#include <jni.h>
#include <jvmti.h>

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>

namespace leakgate::jvm {

struct JavaVm {
  JavaVM* vm = nullptr;
  jvmtiEnv* jvmti = nullptr;
  // The functions as they were before leakgate hooked them. Its own calls go through these.
  const JNINativeInterface_* jni = nullptr;
  JNIInvokeInterface_ invoke{};
  std::optional<std::ptrdiff_t> state_offset;  // From a JNIEnv to its thread's state in HotSpot.
  std::atomic<bool> alive{false};              // Set last, and cleared when the JVM dies.
};

inline JavaVm java_vm;

// This thread's environment, or null if it is not attached.
JNIEnv* CurrentEnv();

// False inside the JVM, and inside a foreign-function call that is marked critical. A call into the
// JVM from there would crash it.
bool IsInNativeState(JNIEnv* env);

// Lets this thread call into the JVM, and then leaves it as it was: attached or not, and with the
// same local references and pending exception. Throws check::Inconclusive.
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

// Throws check::Inconclusive, naming `what` could not be done, unless `error` is none.
void Require(jvmtiError error, const char* what);

// Memory that a JVMTI function hands out.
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
