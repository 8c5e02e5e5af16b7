#include "attach/java.hpp"

#include <dlfcn.h>

#include <utility>

#include "check/inspect/inconclusive.hpp"
#include "jvm/jni/jni_hooks.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "jvm/origins/origins.hpp"
#include "jvm/origins/unsafe_memory.hpp"
#include "jvm/vm/connection.hpp"
#include "jvm/vm/java_vm.hpp"
#include "runtime/process/modules.hpp"
#include "runtime/process/safepoint.hpp"

namespace leakgate::attach {
namespace {

using jvm::java_vm;

JNINativeInterface_* unhooked_table = nullptr;

std::string Connect(JavaVM* vm, void* libjvm) {
  std::string problem = jvm::ConnectToJvm(vm, libjvm);
  if (!problem.empty()) return problem;
  jvmtiEventCallbacks callbacks{};
  callbacks.VMDeath = [](jvmtiEnv*, JNIEnv*) { java_vm.alive.store(false); };
  java_vm.jvmti->SetEventCallbacks(&callbacks, sizeof(callbacks));
  java_vm.jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr);
  return {};
}

void HookJniFunctions() {
  const jvm::Visit visit;
  jvm::JvmtiArray<JNINativeInterface_> table;
  jvm::Require(java_vm.jvmti->GetJNIFunctionTable(&table.items), "show its JNI functions");
  jvm::Require(java_vm.jvmti->GetJNIFunctionTable(&unhooked_table), "show its JNI functions");
  jvm::HookSharedResources(*table.items);
  table.items->RegisterNatives = jvm::RegisterNativesAndWrapUnsafe;
  jvm::Require(java_vm.jvmti->SetJNIFunctionTable(table.items), "replace its JNI functions");
  // These wrappers stay. Between recordings they only pass the call on.
  static const bool kIsWrapped = jvm::WrapUnsafe(visit.env());
  if (!kIsWrapped) throw check::Inconclusive("this JVM's class Unsafe is not one that is known.");
}

}  // namespace

std::string HookJvm() try {
  void* libjvm = dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);
  if (libjvm == nullptr) return {};
  if (const runtime::ScopedRuntime in_runtime;
      runtime::ModuleAt(runtime::AddressOf(dlsym(libjvm, "JNI_CreateJavaVM"))) ==
      runtime::kNoModule) {
    return "libjvm.so is not a JVM.";
  }
  if (!java_vm.alive.load()) {
    JavaVM* vm = jvm::CreatedJvm(libjvm);
    if (vm == nullptr) return "the JVM is not running.";
    std::string problem = jvm::WhileAttached(vm, [&] { return Connect(vm, libjvm); });
    if (!problem.empty()) return problem;
  }
  jvm::JniResources::Get().ForgetShared();
  HookJniFunctions();
  return {};
} catch (const check::Inconclusive& error) {
  return error.what();
}

void UnhookJvm() {
  if (unhooked_table == nullptr) return;
  JNINativeInterface_* table = std::exchange(unhooked_table, nullptr);
  if (!java_vm.alive.load()) return;
  jvm::WhileAttached(java_vm.vm, [table] {
    java_vm.jvmti->SetJNIFunctionTable(table);
    java_vm.jvmti->Deallocate(reinterpret_cast<unsigned char*>(table));
    return std::string();
  });
  jvm::JniResources::Get().ForgetShared();
}

std::vector<JniRecord> ListJniResources() {
  std::vector<JniRecord> records;
  jvm::JniResources::Get().ForEach([&records](const jvm::JniResource& resource) {
    records.push_back({resource.handle.key(), resource.counted_stack, resource.is_to_class});
  });
  return records;
}

}  // namespace leakgate::attach

// The JVM is found already.
void leakgate::jvm::NoticeAllocationByLibjava(runtime::Address /*caller*/) {}
