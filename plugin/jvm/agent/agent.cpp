// What -agentpath does. It lets the JVM find the native methods of leakgate-junit.jar, and it hands
// a test harness's classes to that jar as they are loaded. The JVM itself is found and hooked as in
// any other process: see discovery.cpp.
#include <dlfcn.h>
#include <jvmti.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <string>

#include "check/inspect/internal_work.hpp"
#include "check/inspect/options.hpp"
#include "jvm/agent/exit_status.hpp"
#include "jvm/agent/java_bytes.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::jvm {
namespace {

bool may_check_nothing = false;

// The hooks of the first copy would see the blocks, and this copy the tests.
bool IsSecondCopy() {
  Dl_info first{};
  Dl_info own{};
  return dladdr(dlsym(dlopen(nullptr, RTLD_LAZY), "leakgate_begin_run"), &first) != 0 &&
         dladdr(&may_check_nothing, &own) != 0 && first.dli_fbase != own.dli_fbase;
}

// Every run of JUnit or TestNG loads some of these. Agent.java picks from them.
bool IsHarnessClass(const char* name) {
  return name != nullptr &&
         model::StartsWithAny(name, {"junit/framework/TestResult", "org/junit/runner/notification/",
                                     "org/junit/runners/ParentRunner", "org/testng/Test",
                                     "org/testng/internal/", "org/junit/platform/launcher/core/",
                                     "org/junit/jupiter/engine/JupiterTestEngine"});
}

// Null if `loader` has no such class.
jclass LoadAgentClass(JNIEnv* env, jobject loader) {
  jmethodID load = env->GetMethodID(env->GetObjectClass(loader), "loadClass",
                                    "(Ljava/lang/String;)Ljava/lang/Class;");
  jobject agent = env->CallObjectMethod(loader, load, env->NewStringUTF("leakgate.junit.Agent"));
  env->ExceptionClear();
  return static_cast<jclass>(agent);
}

bool IsSystemLoader(JNIEnv* env, jobject loader) {
  jclass type = env->FindClass("java/lang/ClassLoader");
  jobject system = env->CallStaticObjectMethod(
      type, env->GetStaticMethodID(type, "getSystemClassLoader", "()Ljava/lang/ClassLoader;"));
  env->ExceptionClear();
  return env->IsSameObject(system, loader) == JNI_TRUE;
}

// Where the jar is installed, relative to this library.
std::string InstalledJar() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(InstalledJar), &library);
  const std::string path = library.dli_fname;
  return path.substr(0, path.rfind('/') + 1) + "../share/java/leakgate-junit.jar";
}

// The adapters must be loaded by the harness's own loader, or they could not see its classes.
jclass FindAgentClass(jvmtiEnv* jvmti, JNIEnv* env, jobject loader) {
  if (jclass agent = LoadAgentClass(env, loader)) return agent;
  const bool added = IsSystemLoader(env, loader) && jvmti->AddToSystemClassLoaderSearch(
                                                        InstalledJar().c_str()) == JVMTI_ERROR_NONE;
  return added ? LoadAgentClass(env, loader) : nullptr;
}

// Null if the class stays as it is.
jbyteArray Rewrite(jvmtiEnv* jvmti, JNIEnv* env, jobject loader, const char* name,
                   std::string_view bytes) {
  jclass agent = FindAgentClass(jvmti, env, loader);
  if (agent == nullptr) {
    if (!may_check_nothing) {
      RequireCheckedTest("leakgate-junit.jar is not on the class path that has JUnit or TestNG.");
    }
    return nullptr;
  }
  jmethodID rewrite = env->GetStaticMethodID(agent, "rewrite", "(Ljava/lang/String;[B)[B");
  jobject rewritten = rewrite == nullptr
                          ? nullptr
                          : env->CallStaticObjectMethod(agent, rewrite, env->NewStringUTF(name),
                                                        ToBytes(env, bytes));
  if (env->ExceptionCheck() == JNI_FALSE) return static_cast<jbyteArray>(rewritten);
  env->ExceptionDescribe();
  FailAtExit(std::string("the class ") + name +
             " could not be hooked, so tests may have run unchecked. The exception is above.");
  return nullptr;
}

void JNICALL OnClassFile(jvmtiEnv* jvmti, JNIEnv* env, jclass /*redefined*/, jobject loader,
                         const char* name, jobject /*domain*/, jint size,
                         const unsigned char* bytes, jint* new_size, unsigned char** new_bytes) {
  if (loader == nullptr || !IsHarnessClass(name)) return;
  const check::InternalWork work;
  jbyteArray rewritten =
      Rewrite(jvmti, env, loader, name,
              {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
  if (rewritten == nullptr) return;
  const std::string result = TextFrom(env, rewritten);
  *new_size = static_cast<jint>(result.size());
  if (jvmti->Allocate(*new_size, new_bytes) == JVMTI_ERROR_NONE) {
    std::memcpy(*new_bytes, result.data(), *new_size);
  }
}

bool IsTurnedOff() {
  try {
    return !check::ReadOptions({}, environ, {}).enabled;
  } catch (const model::InputError&) {
    return false;  // The first test will fail with the message.
  }
}

jint ListenForClasses(JavaVM* vm) {
  void* found = nullptr;
  if (vm->GetEnv(&found, JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
  jvmtiEventCallbacks callbacks{};
  callbacks.ClassFileLoadHook = OnClassFile;
  // Not earlier, or the JVM would start without its archive of shared classes.
  callbacks.VMInit = [](jvmtiEnv* jvmti, JNIEnv*, jthread) {
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
  };
  auto* jvmti = static_cast<jvmtiEnv*>(found);
  jvmti->SetEventCallbacks(&callbacks, sizeof(callbacks));
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, nullptr);
  return JNI_OK;
}

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter,readability-identifier-naming): as in jvmti.h.
extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  if (options != nullptr && *options != '\0') {
    std::fputs(
        "leakgate: the agent takes no options. Use variables, such as LEAKGATE_THRESHOLD, or "
        "system properties, such as -Dleakgate.threshold.\n",
        stderr);
    return JNI_ERR;
  }
  if (IsSecondCopy()) {
    std::fputs(
        "leakgate: LD_PRELOAD and -agentpath name different files. Give both the same "
        "libleakgate.so.\n",
        stderr);
    return JNI_ERR;
  }
  // The option may be given twice, but a class must be rewritten only once.
  static std::atomic<bool> is_loaded{false};
  if (is_loaded.exchange(true)) return JNI_OK;
  const check::InternalWork work;
  may_check_nothing = IsTurnedOff();
  return ListenForClasses(vm);
}

}  // namespace leakgate::jvm
