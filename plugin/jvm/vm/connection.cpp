#include "jvm/vm/connection.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "jvm/vm/java_vm.hpp"
#include "model/values/text.hpp"

namespace leakgate::jvm {
namespace {

using runtime::Address;
using runtime::AddressOf;
using runtime::Load;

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

}  // namespace

JavaVM* CreatedJvm(void* libjvm) {
  auto* list =
      reinterpret_cast<decltype(JNI_GetCreatedJavaVMs)*>(dlsym(libjvm, "JNI_GetCreatedJavaVMs"));
  JavaVM* vm = nullptr;
  jsize count = 0;
  return list != nullptr && list(&vm, 1, &count) == JNI_OK && count != 0 ? vm : nullptr;
}

std::string WhileAttached(JavaVM* vm, const std::function<std::string()>& work) {
  void* env = nullptr;
  if (vm->GetEnv(&env, JNI_VERSION_1_2) == JNI_OK) return work();
  if (vm->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK) {
    return "the checking thread could not attach to the JVM.";
  }
  std::string result = work();
  vm->DetachCurrentThread();
  return result;
}

std::string ConnectToJvm(JavaVM* vm, void* libjvm) {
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
  return {};
}

}  // namespace leakgate::jvm
