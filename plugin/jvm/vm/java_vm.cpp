#include "jvm/vm/java_vm.hpp"

#include <fmt/format.h>

#include "check/inspect/inconclusive.hpp"

namespace leakgate::jvm {

JNIEnv* CurrentEnv() {
  void* env = nullptr;
  const bool attached =
      java_vm.alive.load() && java_vm.invoke.GetEnv(java_vm.vm, &env, JNI_VERSION_1_8) == JNI_OK;
  return attached ? static_cast<JNIEnv*>(env) : nullptr;
}

runtime::Address RecordOfThread(JNIEnv* env, jthread thread) {
  jfieldID field =
      java_vm.jni->GetFieldID(env, java_vm.jni->FindClass(env, "java/lang/Thread"), "eetop", "J");
  return field == nullptr ? 0 : java_vm.jni->GetLongField(env, thread, field);
}

bool IsInNativeState(JNIEnv* env) {
  constexpr int kThreadInNative = 4;
  return !java_vm.state_offset ||
         runtime::Load<int>(runtime::AddressOf(env) + *java_vm.state_offset) == kThreadInNative;
}

Visit::Visit() {
  if (env_ == nullptr) {
    void* env = nullptr;
    JavaVMAttachArgs arguments{JNI_VERSION_1_8, const_cast<char*>("leakgate"), nullptr};
    if (java_vm.invoke.AttachCurrentThreadAsDaemon(java_vm.vm, &env, &arguments) != JNI_OK) {
      throw check::Inconclusive("the checking thread could not attach to the JVM.");
    }
    env_ = static_cast<JNIEnv*>(env);
    attached_here_ = true;
  } else if (!IsInNativeState(env_)) {
    throw check::Inconclusive(
        "the check began inside the JVM, where it cannot ask what Java holds.");
  }
  // -Xcheck:jni warns when a frame holds more references than it asked for.
  constexpr jint kMostLocalReferences = 1 << 16;
  if (java_vm.jni->PushLocalFrame(env_, kMostLocalReferences) != JNI_OK) {
    java_vm.jni->PushLocalFrame(env_, 0);
  }
  pending_ = java_vm.jni->ExceptionOccurred(env_);
  java_vm.jni->ExceptionClear(env_);
}

Visit::~Visit() {
  java_vm.jni->ExceptionClear(env_);
  if (pending_ != nullptr) java_vm.jni->Throw(env_, pending_);
  java_vm.jni->PopLocalFrame(env_, nullptr);
  if (attached_here_) java_vm.invoke.DetachCurrentThread(java_vm.vm);
}

void Require(jvmtiError error, const char* what) {
  if (error == JVMTI_ERROR_NONE) return;
  throw check::Inconclusive(
      fmt::format("the JVM refused to {} (JVMTI error {}).", what, static_cast<int>(error)));
}

}  // namespace leakgate::jvm
