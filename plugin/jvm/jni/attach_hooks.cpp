// Hooks AttachCurrentThread and DetachCurrentThread, to find threads that end while attached.
#include <pthread.h>

#include <climits>

#include "jvm/jni/jni_hooks.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "jvm/origins/origins.hpp"
#include "jvm/vm/java_vm.hpp"

namespace leakgate::jvm {
namespace {

JNIInvokeInterface_ hooked_functions;
pthread_key_t attached_key;

// A pthread key's destructor. The program may detach in a key destructor of its own, so this one
// sets its key again until the last pass over the destructors.
void CheckEndingThread(void* value) {
  const runtime::Address pass = runtime::AddressOf(value);
  if (pass < PTHREAD_DESTRUCTOR_ITERATIONS) {
    pthread_setspecific(attached_key, runtime::PointerTo(pass + 1));
  } else if (CurrentEnv() != nullptr) {
    // Detach the thread, or DestroyJavaVM would wait for it for ever. The ThreadEnd event then
    // marks its JNI resources as abandoned, so they are still reported.
    java_vm.invoke.DetachCurrentThread(java_vm.vm);
  }
}

template <bool kAsDaemon>
jint JNICALL Attach(JavaVM* vm, void** env, void* arguments) {
  const auto attach =
      kAsDaemon ? java_vm.invoke.AttachCurrentThreadAsDaemon : java_vm.invoke.AttachCurrentThread;
  if (CurrentEnv() != nullptr) return attach(vm, env, arguments);
  const runtime::Origin origin = OriginOutsideJava(runtime::ThisCallSite());
  const jint status = attach(vm, env, arguments);
  if (status != JNI_OK || origin.context == runtime::kNoContext) return status;
  const char* function = kAsDaemon ? "AttachCurrentThreadAsDaemon" : "AttachCurrentThread";
  JniResources::Get().Acquire({ResourceKind::kAttachment, function, origin, {}});
  this_java_thread.is_attached_native = true;
  pthread_setspecific(attached_key, runtime::PointerTo(1));
  return status;
}

jint JNICALL Detach(JavaVM* vm) {
  // The JVM refuses to detach a thread that has Java frames on its stack.
  if (this_java_thread.is_attached_native && this_java_thread.upcall_depth == 0) {
    JniResources::Get().DetachThisThread();
    this_java_thread.is_attached_native = false;
    pthread_setspecific(attached_key, nullptr);
  }
  return java_vm.invoke.DetachCurrentThread(vm);
}

}  // namespace

void HookAttachments() {
  pthread_key_create(&attached_key, CheckEndingThread);
  hooked_functions = java_vm.invoke;
  hooked_functions.AttachCurrentThread = Attach<false>;
  hooked_functions.AttachCurrentThreadAsDaemon = Attach<true>;
  hooked_functions.DetachCurrentThread = Detach;
  java_vm.vm->functions = &hooked_functions;
  this_java_thread.is_attached_native = true;  // This thread has just created the JVM.
  pthread_setspecific(attached_key, runtime::PointerTo(1));
}

}  // namespace leakgate::jvm
