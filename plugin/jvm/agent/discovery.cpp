#include "jvm/agent/discovery.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <mutex>

#include "check/inspect/internal_work.hpp"
#include "jvm/heap/java_roots.hpp"
#include "jvm/heap/java_threads.hpp"
#include "jvm/jni/jni_hooks.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "jvm/origins/origins.hpp"
#include "jvm/origins/unsafe_memory.hpp"
#include "jvm/vm/connection.hpp"
#include "jvm/vm/java_vm.hpp"
#include "jvm/vm/jdk_modules.hpp"
#include "model/values/text.hpp"
#include "runtime/hooks.hpp"
#include "runtime/stack.hpp"

namespace leakgate::jvm {
namespace {

using runtime::Address;
using runtime::NextFunction;

std::atomic<bool> is_found{false};
const std::string* why_refused = nullptr;

void ListenForEvents() {
  jvmtiEventCallbacks callbacks{};
  callbacks.ThreadStart = [](jvmtiEnv*, JNIEnv*, jthread thread) { NoteThreadStart(thread); };
  callbacks.ThreadEnd = [](jvmtiEnv*, JNIEnv* env, jthread) {
    GiveBackCriticalSections(env);
    JniResources::Get().AbandonThisThread();
    NoteThreadEnd();
  };
  callbacks.VMDeath = [](jvmtiEnv*, JNIEnv*) {
    KeepLastJavaRoots();
    JniResources::Get().ForgetWhatDiesWithTheJvm();
    java_vm.alive.store(false);
  };
  java_vm.jvmti->SetEventCallbacks(&callbacks, sizeof(callbacks));
  for (const jvmtiEvent event :
       {JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END, JVMTI_EVENT_VM_DEATH}) {
    java_vm.jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
}

// Returns why the JVM cannot be hooked, or an empty string.
std::string Hook(JavaVM* vm, void* libjvm) {
  if (std::string problem = ConnectToJvm(vm, libjvm); !problem.empty()) return problem;
  ListenForEvents();
  if (!InstallJniHooks()) return kNoJvmti;
  return WrapUnsafe(Visit().env()) ? "" : "this JVM's class Unsafe is not one that is known.";
}

// Whether a JVM that is running Java code on this thread is JDK 8, and has finished its start-up.
bool IsStartedJdk8(JavaVM* vm, void* libjvm) {
  void* jvmti = nullptr;
  if (dlsym(libjvm, "JVM_DefineModule") != nullptr ||
      vm->GetEnv(&jvmti, JVMTI_VERSION_1_2) != JNI_OK) {
    return false;
  }
  static_cast<jvmtiEnv*>(jvmti)->DisposeEnvironment();
  return true;
}

void HookCreatedJvm(bool only_jdk8 = false) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  void* libjvm = is_found.load() ? nullptr : dlopen(LibjvmPath().c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (libjvm == nullptr) return;
  JavaVM* vm = CreatedJvm(libjvm);
  if (vm == nullptr || (only_jdk8 && !IsStartedJdk8(vm, libjvm))) {
    dlclose(libjvm);
    return;
  }
  why_refused = new std::string(WhileAttached(vm, [&] { return Hook(vm, libjvm); }));
  is_found.store(true);
}

// True if the caller is a function of libjvm that was called from outside it.
bool IsCalledByJvmEntry(const runtime::CallSite& site) {
  if (!libjvm_extent.Contains(site.return_address)) return false;
  // JNI_CreateJavaVM has an inner function, which not every build inlines.
  constexpr int kMostOwnFrames = 2;
  runtime::StackId stack = CaptureNativeStack(site);
  for (int frames = 0; stack != runtime::kEmptyStack && frames <= kMostOwnFrames; ++frames) {
    const runtime::StackNode& node = runtime::stack_depot[stack];
    if (!libjvm_extent.Contains(node.return_address())) return node.module != runtime::kNoModule;
    stack = node.caller;
  }
  return false;
}

LEAKGATE_NEXT(next_fflush, fflush);

}  // namespace

std::string FindJvm() {
  if (!is_found.load()) HookCreatedJvm();
  return is_found.load() ? *why_refused : "";
}

// JDK 8 does not flush as described below. It is found when it defines the program's first class,
// which is before any of the program's Java code runs.
void NoticeAllocationByLibjava(Address caller) {
  if (is_found.load()) return;
  runtime::LeaveRuntime();
  Dl_info place{};
  if (dladdr(runtime::PointerTo(caller), &place) != 0 && place.dli_sname != nullptr &&
      model::StartsWith(place.dli_sname, "Java_java_lang_ClassLoader_defineClass")) {
    HookCreatedJvm(/*only_jdk8=*/true);
  }
  runtime::EnterRuntime();
}

// Detects a new JVM. The last thing that JNI_CreateJavaVM does is to flush stderr. At that moment
// the JVM is complete and its creator has not used it yet, however libjvm was loaded. Hooking
// JNI_CreateJavaVM itself would miss callers that use dlsym, and would make linkers drop libjvm. A
// JVM that does not flush is found when the next scope opens or closes.
// NOLINTNEXTLINE(misc-use-internal-linkage)
LEAKGATE_HOOK(fflush, int, Flush, (FILE * stream)) {
  if (runtime::ShouldTrack() && runtime::settings.beside_jvm.load() && stream == stderr &&
      !is_found.load() && IsCalledByJvmEntry(runtime::ThisCallSite())) {
    const check::InternalWork work;
    FindJvm();
  }
  return next_fflush.Call<int>(stream);
}

}  // namespace leakgate::jvm
