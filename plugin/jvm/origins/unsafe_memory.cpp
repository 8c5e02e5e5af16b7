#include "jvm/origins/unsafe_memory.hpp"

#include <array>
#include <atomic>
#include <utility>

#include "check/inspect/inconclusive.hpp"
#include "jvm/origins/java_frames.hpp"
#include "jvm/origins/origins.hpp"
#include "jvm/vm/java_vm.hpp"
#include "runtime/blocks/block_table.hpp"

namespace leakgate::jvm {
namespace {

using runtime::Address;

// libjvm does not export the functions behind Unsafe. So WatchUnsafeMemory calls each once, and
// records the address from which it allocates.
std::atomic<bool> is_watching{false};
std::array<std::atomic<Address>, 2> unsafe_callers;
__thread Address last_caller __attribute__((tls_model("initial-exec")));

// The return address in the libjvm function that Java code called, or 0.
Address EntryIntoLibjvm(const runtime::CallSite& site) {
  const std::uint32_t internal_depth = std::exchange(runtime::this_thread.internal_depth, 0);
  runtime::StackId stack = CaptureNativeStack(site);
  runtime::this_thread.internal_depth = internal_depth;
  constexpr int kMostFrames = 8;
  Address entry = 0;
  for (int count = 0; count < kMostFrames && stack != runtime::kEmptyStack; ++count) {
    const runtime::StackNode& node = runtime::stack_depot[stack];
    if (node.module == runtime::kNoModule) return entry;
    entry = node.return_address();
    stack = node.caller;
  }
  return 0;
}

template <typename T>
T* Known(T* found) {
  if (found == nullptr) throw check::Inconclusive("this JVM's Unsafe is not one that is known.");
  return found;
}

}  // namespace

Unsafe::Unsafe(JNIEnv* env)
    : env_(env),
      type_(Known(java_vm.jni->FindClass(env, "jdk/internal/misc/Unsafe"))),
      object_(java_vm.jni->GetStaticObjectField(
          env, type_,
          Known(java_vm.jni->GetStaticFieldID(env, type_, "theUnsafe",
                                              "Ljdk/internal/misc/Unsafe;")))) {}

jmethodID Unsafe::Method(const char* name, const char* signature) const {
  return Known(java_vm.jni->GetMethodID(env_, type_, name, signature));
}

void WatchUnsafeMemory(JNIEnv* env) {
  if (is_watching.exchange(true)) return;
  const JNINativeInterface_& jni = *java_vm.jni;
  const Unsafe unsafe(env);
  jmethodID allocate = unsafe.Method("allocateMemory0", "(J)J");
  jmethodID reallocate = unsafe.Method("reallocateMemory0", "(JJ)J");
  jmethodID release = unsafe.Method("freeMemory0", "(J)V");

  jlong memory = jni.CallLongMethod(env, unsafe.object(), allocate, jlong{8});
  unsafe_callers[0].store(last_caller);
  if (jni.ExceptionCheck(env) == JNI_TRUE) return;
  memory = jni.CallLongMethod(env, unsafe.object(), reallocate, memory, jlong{16});
  unsafe_callers[1].store(last_caller);
  if (jni.ExceptionCheck(env) == JNI_TRUE) return;
  jni.CallVoidMethod(env, unsafe.object(), release, memory);
  jni.ExceptionClear(env);
}

bool IsUnsafeAllocation(const runtime::CallSite& site) {
  if (!is_watching.load(std::memory_order_relaxed)) return false;
  const Address caller = EntryIntoLibjvm(site);
  if (caller == 0) return false;
  last_caller = caller;
  return caller == unsafe_callers[0].load() || caller == unsafe_callers[1].load();
}

model::Amount OutstandingUnsafeMemory() {
  model::Amount amount;
  runtime::block_table.ForEach([&amount](const runtime::Block& block) {
    if (runtime::IsJvmBlock(block) &&
        runtime::stack_depot[block.stack].java_frame() == kUnsafeFrame) {
      amount += {block.size, 1};
    }
  });
  return amount;
}

}  // namespace leakgate::jvm
