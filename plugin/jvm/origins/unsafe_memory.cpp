#include "jvm/origins/unsafe_memory.hpp"

#include <string>
#include <string_view>
#include <vector>

#include "check/inspect/inconclusive.hpp"
#include "jvm/origins/java_frames.hpp"
#include "jvm/origins/origins.hpp"
#include "jvm/vm/java_vm.hpp"
#include "model/values/text.hpp"
#include "runtime/hooks.hpp"
#include "runtime/record.hpp"
#include "runtime/stack.hpp"

namespace leakgate::jvm {
namespace {

const char* UnsafeClass() {
  return java_vm.jdk_version == 8 ? "sun/misc/Unsafe" : "jdk/internal/misc/Unsafe";
}

void ChargeToJavaCaller(const runtime::CallSite& site, jlong address) {
  if (address == 0 || !runtime::IsRecording()) return;
  const runtime::ScopedRuntime in_runtime;
  const runtime::Origin origin = OriginOfUnsafeMemory(site);
  // Native Memory Tracking puts a header before the address that Java gets.
  runtime::Block block;
  if (!runtime::block_table.FindAround(address, block)) return;
  runtime::Block charged = block;
  charged.stack = origin.stack;
  charged.context = origin.context;
  runtime::block_table.Insert(charged);
  if (runtime::IsCountingStacks()) runtime::RecountAllocation(block, charged);
}

// allocateMemory takes one number, and reallocateMemory two.
template <typename... Numbers>
struct UnsafeMethod {
  static jlong JNICALL Wrapper(JNIEnv* env, jobject unsafe, Numbers... numbers) {
    const jlong address = original(env, unsafe, numbers...);
    ChargeToJavaCaller(runtime::ThisCallSite(), address);
    return address;
  }

  // The JDK has added a 0 to the names since 9.
  static void WrapIfNamed(std::string_view name, JNINativeMethod& method) {
    if (!model::StartsWith(method.name, name)) return;
    original = reinterpret_cast<decltype(original)>(method.fnPtr);
    method.fnPtr = reinterpret_cast<void*>(Wrapper);
  }

  static inline jlong(JNICALL* original)(JNIEnv*, jobject, Numbers...) = nullptr;
};

using AllocateMemory = UnsafeMethod<jlong>;
using ReallocateMemory = UnsafeMethod<jlong, jlong>;

// How many calls of RegisterAgain are running on this thread.
__thread int registering_depth __attribute__((tls_model("initial-exec")));

// libjvm does not export the functions behind Unsafe. But Unsafe.registerNatives passes them to
// RegisterNatives, which is hooked.
void RegisterAgain(JNIEnv* env, jclass unsafe) {
  jmethodID method = java_vm.jni->GetStaticMethodID(env, unsafe, "registerNatives", "()V");
  if (method == nullptr) return;
  ++registering_depth;
  java_vm.jni->CallStaticVoidMethod(env, unsafe, method);
  --registering_depth;
}

bool IsFromUnsafe(const runtime::Block& block) {
  if (block.stack == runtime::kEmptyStack) return false;
  const runtime::StackNode& innermost = runtime::stack_depot[block.stack];
  return innermost.is_java_frame() &&
         (innermost.java_frame() == kUnsafeFrame ||
          model::Contains(runtime::upcall::NameOfJavaFrame(innermost.java_frame()).function,
                          ".misc.Unsafe."));
}

template <typename T>
T* Known(T* found) {
  if (found == nullptr) throw check::Inconclusive("this JVM's Unsafe is not one that is known.");
  return found;
}

jobject TheUnsafe(JNIEnv* env, jclass type) {
  const std::string signature = std::string("L") + UnsafeClass() + ";";
  return java_vm.jni->GetStaticObjectField(
      env, type, Known(java_vm.jni->GetStaticFieldID(env, type, "theUnsafe", signature.c_str())));
}

}  // namespace

Unsafe::Unsafe(JNIEnv* env)
    : env_(env),
      type_(Known(java_vm.jni->FindClass(env, UnsafeClass()))),
      object_(TheUnsafe(env, type_)) {}

jmethodID Unsafe::Method(const char* name, const char* signature) const {
  return Known(java_vm.jni->GetMethodID(env_, type_, name, signature));
}

bool WrapUnsafe(JNIEnv* env) {
  if (jclass unsafe = java_vm.jni->FindClass(env, UnsafeClass())) RegisterAgain(env, unsafe);
  return AllocateMemory::original != nullptr && ReallocateMemory::original != nullptr;
}

jint JNICALL RegisterNativesAndWrapUnsafe(JNIEnv* env, jclass type, const JNINativeMethod* methods,
                                          jint count) {
  if (registering_depth == 0) return java_vm.jni->RegisterNatives(env, type, methods, count);
  if (registering_depth == 1) {
    // HotSpot prints a warning for each method unless the JDK's own code has called
    // registerNatives. In a nested call, it has.
    RegisterAgain(env, type);
    return JNI_OK;
  }
  std::vector<JNINativeMethod> wrapped(methods, methods + count);
  for (JNINativeMethod& method : wrapped) {
    AllocateMemory::WrapIfNamed("allocateMemory", method);
    ReallocateMemory::WrapIfNamed("reallocateMemory", method);
  }
  return java_vm.jni->RegisterNatives(env, type, wrapped.data(), count);
}

model::Amount OutstandingUnsafeMemory() {
  model::Amount amount;
  runtime::block_table.ForEach([&amount](const runtime::Block& block) {
    if (IsFromUnsafe(block)) amount += {block.size, 1};
  });
  return amount;
}

}  // namespace leakgate::jvm
