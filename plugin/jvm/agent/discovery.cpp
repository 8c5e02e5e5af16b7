#include "jvm/agent/discovery.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string_view>

#include "check/inspect/internal_work.hpp"
#include "jvm/heap/java_roots.hpp"
#include "jvm/heap/java_threads.hpp"
#include "jvm/jni/jni_hooks.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "jvm/origins/origins.hpp"
#include "jvm/origins/unsafe_memory.hpp"
#include "jvm/vm/java_vm.hpp"
#include "jvm/vm/jdk_modules.hpp"
#include "model/values/text.hpp"
#include "runtime/hooks/hook.hpp"

namespace leakgate::jvm {
namespace {

using runtime::Address;
using runtime::AddressOf;
using runtime::Load;
using runtime::NextFunction;

std::atomic<bool> is_found{false};
const std::string* why_refused = nullptr;

// The offset of JavaThread::_thread_state, from the table of its own structures that HotSpot
// exports for debuggers.
std::optional<std::uint64_t> OffsetOfThreadState(void* libjvm) {
  const auto read = [libjvm](const char* symbol) {
    const void* variable = dlsym(libjvm, symbol);
    return variable == nullptr ? 0 : Load<std::uint64_t>(AddressOf(variable));
  };
  const std::uint64_t stride = read("gHotSpotVMStructEntryArrayStride");
  const std::uint64_t type_at = read("gHotSpotVMStructEntryTypeNameOffset");
  const std::uint64_t field_at = read("gHotSpotVMStructEntryFieldNameOffset");
  const auto text_at = [](Address at) {
    return std::string_view(runtime::PointerTo<char>(Load(at)));
  };
  if (stride == 0) return std::nullopt;
  for (Address row = read("gHotSpotVMStructs"); Load(row + type_at) != 0; row += stride) {
    if (text_at(row + type_at) == "JavaThread" && text_at(row + field_at) == "_thread_state") {
      return Load<std::uint64_t>(row + read("gHotSpotVMStructEntryOffsetOffset"));
    }
  }
  return std::nullopt;
}

// Sets `java_vm.state_offset`. A JNIEnv lies inside HotSpot's JavaThread object, whose address is
// in the Java field Thread.eetop.
void LearnThreadLayout(JNIEnv* env, void* libjvm) {
  const std::optional<std::uint64_t> state = OffsetOfThreadState(libjvm);
  jthread thread = nullptr;
  if (!state || java_vm.jvmti->GetCurrentThread(&thread) != JVMTI_ERROR_NONE) return;
  const Address record = RecordOfThread(env, thread);
  constexpr Address kLargestRecord = 1 << 14;
  if (AddressOf(env) - record < kLargestRecord) {
    java_vm.env_offset = static_cast<std::ptrdiff_t>(AddressOf(env) - record);
    java_vm.state_offset = static_cast<std::ptrdiff_t>(record + *state - AddressOf(env));
  }
}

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

std::string PropertyOfJvm(const char* name) {
  JvmtiArray<char> value;
  java_vm.jvmti->GetSystemProperty(name, &value.items);
  return TextOf(value);
}

// Only HotSpot exports the table of its structures. Its variant Zero interprets Java inside libjvm,
// so that every block would seem to be the JVM's own.
bool IsSupported(JavaVM* vm, void* libjvm) {
  void* env = nullptr;
  return vm->GetEnv(&env, JNI_VERSION_1_8) == JNI_OK &&
         dlsym(libjvm, "gHotSpotVMStructs") != nullptr &&
         !model::Contains(PropertyOfJvm("java.vm.name"), "Zero");
}

int JdkVersion() {
  jint version = 0;
  java_vm.jvmti->GetVersionNumber(&version);
  // JVMTI has had the JDK's number since 9.
  return std::max(8, (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR);
}

constexpr const char* kNoJvmti = "this JVM does not offer JVMTI, through which leakgate sees Java.";

// Returns why the JVM cannot be hooked, or an empty string.
std::string Hook(JavaVM* vm, void* libjvm) {
  void* jvmti = nullptr;
  if (vm->GetEnv(&jvmti, JVMTI_VERSION_1_2) != JNI_OK) return kNoJvmti;
  java_vm.vm = vm;
  java_vm.invoke = *vm->functions;
  java_vm.jvmti = static_cast<jvmtiEnv*>(jvmti);
  if (!IsSupported(vm, libjvm)) {
    return "this JVM (" + PropertyOfJvm("java.vm.name") + " " + PropertyOfJvm("java.vm.version") +
           ") is not supported. Use HotSpot's server or client VM, from JDK 8 or later.";
  }
  java_vm.jdk_version = JdkVersion();
  jvmtiCapabilities capabilities{};
  capabilities.can_get_line_numbers = 1;
  capabilities.can_get_source_file_name = 1;
  capabilities.can_tag_objects = 1;
  jniNativeInterface* original = nullptr;
  if (java_vm.jvmti->AddCapabilities(&capabilities) != JVMTI_ERROR_NONE ||
      java_vm.jvmti->GetJNIFunctionTable(&original) != JVMTI_ERROR_NONE) {
    return kNoJvmti;
  }
  java_vm.jni = original;
  java_vm.alive.store(true);
  LearnThreadLayout(Visit().env(), libjvm);
  ListenForEvents();
  if (!InstallJniHooks()) return kNoJvmti;
  return WrapUnsafe(Visit().env()) ? "" : "this JVM's class Unsafe is not one that is known.";
}

std::string HookFromAnyThread(JavaVM* vm, void* libjvm) {
  void* env = nullptr;
  if (vm->GetEnv(&env, JNI_VERSION_1_2) == JNI_OK) return Hook(vm, libjvm);
  if (vm->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK) {
    return "the checking thread could not attach to the JVM.";
  }
  std::string problem = Hook(vm, libjvm);
  vm->DetachCurrentThread();
  return problem;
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
  auto* list =
      reinterpret_cast<decltype(JNI_GetCreatedJavaVMs)*>(dlsym(libjvm, "JNI_GetCreatedJavaVMs"));
  JavaVM* vm = nullptr;
  jsize count = 0;
  if (list == nullptr || list(&vm, 1, &count) != JNI_OK || count == 0 ||
      (only_jdk8 && !IsStartedJdk8(vm, libjvm))) {
    dlclose(libjvm);
    return;
  }
  why_refused = new std::string(HookFromAnyThread(vm, libjvm));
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
