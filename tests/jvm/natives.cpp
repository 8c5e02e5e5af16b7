// The native side of subject.Natives.
#include <jni.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <future>
#include <thread>
#include <utility>

namespace {

JavaVM* vm = nullptr;
jclass volatile cached_class = nullptr;
std::atomic<jlong> handle_for_signal{0};

// Stops the optimiser from removing an allocation or turning a call into a jump.
void Use(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

template <typename T>
T* PointerFrom(jlong handle) {
  return reinterpret_cast<T*>(handle);  // NOLINT(performance-no-int-to-ptr)
}

struct Peer {
  jobject owner;
};

[[gnu::noinline]] JNIEnv* AttachWorker() {
  void* env = nullptr;
  vm->AttachCurrentThreadAsDaemon(&env, nullptr);
  return static_cast<JNIEnv*>(env);
}

[[gnu::noinline]] void MakeStrings(JNIEnv* env, int count, bool give_back) {
  for (int index = 0; index < count; ++index) {
    jstring text = env->NewStringUTF("local");
    if (give_back) env->DeleteLocalRef(text);
  }
}

}  // namespace

#define NATIVE(Result, name) extern "C" JNIEXPORT Result JNICALL Java_subject_Natives_##name

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter, clang-analyzer-*)
extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* loaded, void*) {
  vm = loaded;
  void* found = nullptr;
  vm->GetEnv(&found, JNI_VERSION_1_8);
  auto* env = static_cast<JNIEnv*>(found);
  cached_class = static_cast<jclass>(env->NewGlobalRef(env->FindClass("java/lang/String")));
  return JNI_VERSION_1_8;
}

NATIVE(jlong, allocate)(JNIEnv*, jclass, jint bytes) {
  void* block = std::malloc(bytes);
  Use(block);
  return reinterpret_cast<jlong>(block);
}

NATIVE(jlong, allocateByTailCall)(JNIEnv*, jclass, jint bytes) {
  return reinterpret_cast<jlong>(std::calloc(1, bytes));
}

NATIVE(void, release)(JNIEnv*, jclass, jlong handle) { std::free(PointerFrom<void>(handle)); }

NATIVE(void, copyToStackOf)(JNIEnv*, jclass, jint tid, jlong handle) {
  std::signal(SIGRTMIN, [](int) {
    const volatile jlong copy = handle_for_signal.exchange(0);
    usleep(300'000);
    Use(PointerFrom<void>(copy));
  });
  handle_for_signal = handle;
  if (tgkill(getpid(), tid, SIGRTMIN) != 0) std::abort();
  while (handle_for_signal != 0) std::this_thread::yield();
}

NATIVE(jobject, wrap)(JNIEnv* env, jclass, jint bytes) {
  return env->NewDirectByteBuffer(std::malloc(bytes), bytes);
}

NATIVE(void, callBack)(JNIEnv* env, jclass, jobject callback) {
  env->CallVoidMethod(callback, env->GetMethodID(env->GetObjectClass(callback), "run", "()V"));
  Use(env);
}

NATIVE(jlong, makePeer)(JNIEnv* env, jclass, jobject owner) {
  return reinterpret_cast<jlong>(new Peer{env->NewGlobalRef(owner)});
}

NATIVE(void, destroyPeer)(JNIEnv* env, jclass, jlong peer) {
  env->DeleteGlobalRef(PointerFrom<Peer>(peer)->owner);
  delete PointerFrom<Peer>(peer);
}

NATIVE(jlong, makeReference)(JNIEnv* env, jclass, jobject target) {
  return reinterpret_cast<jlong>(env->NewGlobalRef(target));
}

NATIVE(void, deleteReference)(JNIEnv* env, jclass, jlong reference) {
  env->DeleteGlobalRef(PointerFrom<_jobject>(reference));
}

NATIVE(void, lendReferenceToWorker)(JNIEnv* env, jclass, jobject target) {
  jobject reference = env->NewGlobalRef(target);
  std::thread([reference] {
    volatile jobject copy = reference;
    std::this_thread::sleep_for(std::chrono::hours(1));
    Use(copy);
  }).detach();
  env->DeleteGlobalRef(reference);
}

NATIVE(void, borrowCharacters)(JNIEnv* env, jclass, jstring text, jboolean give_back) {
  const jchar* characters = env->GetStringChars(text, nullptr);
  if (give_back != 0) env->ReleaseStringChars(text, characters);
  Use(env);
}

NATIVE(void, borrowBytes)(JNIEnv* env, jclass, jbyteArray array, jboolean give_back) {
  jbyte* bytes = env->GetByteArrayElements(array, nullptr);
  env->ReleaseByteArrayElements(array, bytes, JNI_COMMIT);
  if (give_back != 0) env->ReleaseByteArrayElements(array, bytes, JNI_ABORT);
  Use(env);
}

NATIVE(void, enterCritical)
(JNIEnv* env, jclass, jintArray outer, jintArray inner, jboolean give_back) {
  void* outer_values = env->GetPrimitiveArrayCritical(outer, nullptr);
  env->ReleasePrimitiveArrayCritical(inner, env->GetPrimitiveArrayCritical(inner, nullptr), 0);
  if (give_back != 0) env->ReleasePrimitiveArrayCritical(outer, outer_values, 0);
  Use(env);
}

NATIVE(void, enterStringCritical)(JNIEnv* env, jclass, jstring text, jboolean give_back) {
  const jchar* characters = env->GetStringCritical(text, nullptr);
  if (give_back != 0) env->ReleaseStringCritical(text, characters);
  Use(env);
}

NATIVE(void, enterMonitor)(JNIEnv* env, jclass, jobject target, jboolean give_back) {
  env->MonitorEnter(target);
  if (give_back != 0) env->MonitorExit(env->NewLocalRef(target));
  Use(env);
}

NATIVE(void, pushFrame)(JNIEnv* env, jclass, jboolean give_back) {
  env->PushLocalFrame(4);
  if (give_back != 0) env->PopLocalFrame(nullptr);
  Use(env);
}

NATIVE(void, makeLocals)(JNIEnv* env, jclass, jint count) {
  env->EnsureLocalCapacity(count);
  MakeStrings(env, count, false);
}

NATIVE(void, attachThread)(JNIEnv*, jclass, jboolean give_back) {
  std::thread([give_back] {
    AttachWorker();
    if (give_back != 0) vm->DetachCurrentThread();
  }).join();
}

NATIVE(void, attachThreadAndDetachAtExit)(JNIEnv*, jclass) {
  pthread_key_t key{};
  pthread_key_create(&key, [](void*) { vm->DetachCurrentThread(); });
  std::thread([key] { pthread_setspecific(key, AttachWorker()); }).join();
  pthread_key_delete(key);
}

NATIVE(void, makeLocalsOnWorker)(JNIEnv*, jclass, jint count, jboolean give_back) {
  std::promise<void> made;
  const std::future<void> done = made.get_future();
  std::thread([=, made = std::move(made)]() mutable {
    JNIEnv* env = AttachWorker();
    env->EnsureLocalCapacity(count);
    MakeStrings(env, count, give_back != 0);
    made.set_value();
    std::this_thread::sleep_for(std::chrono::hours(1));
  }).detach();
  done.wait();
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter, clang-analyzer-*)
