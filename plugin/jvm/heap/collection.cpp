#include "jvm/heap/collection.hpp"

#include <cstdint>
#include <utility>

#include "check/session/reporter.hpp"
#include "jvm/heap/java_threads.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "jvm/vm/java_vm.hpp"
#include "runtime/basics.hpp"

namespace leakgate::jvm {
namespace {

using runtime::kMillisecond;

// The serial number of the oldest open critical section, or 0.
std::uint64_t OldestCriticalSection() {
  std::uint64_t oldest = 0;
  JniResources::Get().ForEach([&oldest](const JniResource& resource) {
    if (IsCritical(resource.kind) && !resource.taken_back &&
        (oldest == 0 || resource.serial < oldest)) {
      oldest = resource.serial;
    }
  });
  return oldest;
}

// Whether one critical section stays open for 500 ms. Short ones do not count: busy threads enter
// and leave them all the time, and the collector copes with that.
bool IsCollectorBlocked() {
  static std::uint64_t known_to_stay = 0;
  const std::uint64_t oldest = OldestCriticalSection();
  if (oldest == 0 || oldest == known_to_stay) return oldest != 0;
  const runtime::Nanoseconds deadline = runtime::ReadClock() + 500 * kMillisecond;
  while (OldestCriticalSection() == oldest) {
    if (runtime::ReadClock() >= deadline) {
      known_to_stay = oldest;
      check::PrintLine(
          "leakgate: a JNI critical section stays open, so no collection is forced. Until it ends, "
          "what only a weak reference or a Cleaner holds counts as held.");
      return true;
    }
    runtime::Sleep(kMillisecond);
  }
  return false;
}

void WaitForReferenceProcessing(JNIEnv* env, runtime::Nanoseconds deadline) {
  const JNINativeInterface_& jni = *java_vm.jni;
  jclass type = jni.FindClass(env, "java/lang/ref/Reference");
  // Both return true while there is more to do. JDK 8's takes an argument, "wait for more".
  const auto [name, signature] = java_vm.jdk_version == 8
                                     ? std::pair{"tryHandlePending", "(Z)Z"}
                                     : std::pair{"waitForReferenceProcessing", "()Z"};
  jmethodID wait = type == nullptr ? nullptr : jni.GetStaticMethodID(env, type, name, signature);
  // Do not wait on an interrupted thread: the wait would consume the program's interrupt.
  jint state = 0;
  java_vm.jvmti->GetThreadState(nullptr, &state);
  bool more = wait != nullptr && (state & JVMTI_THREAD_STATE_INTERRUPTED) == 0;
  while (more && runtime::ReadClock() < deadline) {
    more = jni.CallStaticBooleanMethod(env, type, wait, JNI_FALSE) == JNI_TRUE;
    if (jni.ExceptionCheck(env) == JNI_TRUE) break;
  }
  jni.ExceptionClear(env);
}

}  // namespace

void CollectAndClean(JNIEnv* env) {
  if (IsCollectorBlocked()) return;
  Require(java_vm.jvmti->ForceGarbageCollection(), "collect");
  const runtime::Nanoseconds deadline = runtime::ReadClock() + 2 * runtime::kSecond;
  WaitForReferenceProcessing(env, deadline);
  // Require two idle readings in a row: a thread that was just woken still looks asleep for a
  // moment.
  for (int quiet_looks = 0; quiet_looks < 2 && runtime::ReadClock() < deadline;) {
    runtime::Sleep(kMillisecond / 2);
    quiet_looks = CleanupIsDone(env) ? quiet_looks + 1 : 0;
  }
}

}  // namespace leakgate::jvm
