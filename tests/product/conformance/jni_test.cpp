// Right answers for a GoogleTest harness that embeds a JVM, with default options and no
// suppressions. The harness makes no call into the leak checker. Harness.class is in CLASS_DIR.
#include <jni.h>

#include <cstdlib>
#include <thread>

#include "expect.hpp"

// Where Harness.class is.
#ifndef CLASS_DIR
#define CLASS_DIR "."
#endif

namespace {

JavaVM* vm = nullptr;
JNIEnv* env = nullptr;
jclass harness = nullptr;

jlong NativeAllocate(JNIEnv*, jclass, jint bytes) {
  void* block = std::malloc(static_cast<std::size_t>(bytes));
  Use(block);
  return reinterpret_cast<jlong>(block);
}

void NativeRelease(JNIEnv*, jclass, jlong handle) { std::free(reinterpret_cast<void*>(handle)); }

void NativeBorrowString(JNIEnv* jni, jclass, jstring text, jboolean give_back) {
  const char* chars = jni->GetStringUTFChars(text, nullptr);
  if (give_back) jni->ReleaseStringUTFChars(text, chars);
  Use(chars);
}

void NativeBorrowArray(JNIEnv* jni, jclass, jintArray values, jint release_mode) {
  jint* elements = jni->GetIntArrayElements(values, nullptr);
  if (release_mode >= 0) jni->ReleaseIntArrayElements(values, elements, release_mode);
  Use(elements);
}

// Each call overwrites the previous reference without deleting it.
void NativeKeepReference(JNIEnv* jni, jclass, jobject target, jboolean weak) {
  static jobject volatile latest[2];
  latest[weak] = weak ? jni->NewWeakGlobalRef(target) : jni->NewGlobalRef(target);
  Use(latest[weak]);
}

void NativeCacheClass(JNIEnv* jni, jclass) {
  static jobject volatile cached = jni->NewGlobalRef(jni->FindClass("java/lang/String"));
  Use(cached);
}

jobject NativeWrap(JNIEnv* jni, jclass, jint bytes) {
  return jni->NewDirectByteBuffer(std::malloc(static_cast<std::size_t>(bytes)), bytes);
}

template <typename Function>
JNINativeMethod Native(const char* name, const char* signature, Function* function) {
  return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(function)};
}

class Jvm : public testing::Environment {
 public:
  void SetUp() override {
    JavaVMOption class_path{const_cast<char*>("-Djava.class.path=" CLASS_DIR), nullptr};
    JavaVMInitArgs arguments{JNI_VERSION_1_8, 1, &class_path, JNI_FALSE};
    ASSERT_EQ(JNI_CreateJavaVM(&vm, reinterpret_cast<void**>(&env), &arguments), JNI_OK);
    harness = env->FindClass("Harness");
    ASSERT_NE(harness, nullptr);
    const JNINativeMethod methods[] = {
        Native("allocate", "(I)J", NativeAllocate),
        Native("release", "(J)V", NativeRelease),
        Native("borrowString", "(Ljava/lang/String;Z)V", NativeBorrowString),
        Native("borrowArray", "([II)V", NativeBorrowArray),
        Native("keepReference", "(Ljava/lang/Object;Z)V", NativeKeepReference),
        Native("cacheClass", "()V", NativeCacheClass),
        Native("wrap", "(I)Ljava/nio/ByteBuffer;", NativeWrap)};
    ASSERT_EQ(env->RegisterNatives(harness, methods, std::size(methods)), JNI_OK);
  }
};
const auto* const jvm = testing::AddGlobalTestEnvironment(new Jvm);

void Call(const char* scenario) {
  env->CallStaticVoidMethod(harness, env->GetStaticMethodID(harness, scenario, "()V"));
  ASSERT_FALSE(env->ExceptionCheck());
}

void AttachThread(bool detach) {
  JNIEnv* attached = nullptr;
  ASSERT_EQ(vm->AttachCurrentThread(reinterpret_cast<void**>(&attached), nullptr), JNI_OK);
  if (detach) vm->DetachCurrentThread();
}

TEST(Leaks, NativeFrameNamed) {
  ExpectLeak(7 * 1024, "NativeAllocate");
  Call("dropHandles");
}
TEST(Leaks, JavaFrameNamed) {
  ExpectLeak(7 * 1024, "Harness.dropHandles");
  Call("dropHandles");
}
TEST(Leaks, TestBodyNamed) {
  ExpectLeak(7 * 1024, "Leaks_TestBodyNamed_Test");
  Call("dropHandles");
  Use(env);
}
TEST(Leaks, UnderCompiledJava) {
  ExpectLeak(96, "Harness.dropHandleWhenCompiled");
  Call("dropHandleWhenCompiled");
}
TEST(Leaks, OwnerDroppedUnclosed) {
  ExpectLeak(1234, "Harness.dropOwner");
  Call("dropOwner");
}
TEST(Leaks, DirectBufferDropped) {
  ExpectLeak(2048, "NativeWrap");
  Call("dropBuffer");
}
TEST(Leaks, StringChars) {
  ExpectHandleLeak("NativeBorrowString");
  Call("keepString");
}
TEST(Leaks, ArrayElements) {
  ExpectHandleLeak("NativeBorrowArray");
  Call("keepArray");
}
TEST(Leaks, ArrayOnlyCommitted) {
  ExpectHandleLeak("NativeBorrowArray");
  Call("commitArray");
}
TEST(Leaks, GlobalReferences) {
  ExpectHandleLeak("NativeKeepReference");
  Call("dropGlobalReferences");
}
TEST(Leaks, WeakReferences) {
  ExpectHandleLeak("NativeKeepReference");
  Call("dropWeakReferences");
}

TEST(Leaks, ThreadEndsAttached) {
  ExpectHandleLeak("AttachThread");
  std::thread(AttachThread, false).join();
}

TEST(Clean, Empty) {}
TEST(Clean, Balanced) { Call("balanced"); }
TEST(Clean, OwnerStillAlive) { Call("keepOwner"); }
TEST(Clean, DirectBufferStillAlive) { Call("keepBuffer"); }
TEST(Clean, CleanerFrees) { Call("cleanerFrees"); }
TEST(Clean, ClassCachedOnce) { Call("cacheClassOnce"); }
TEST(Clean, CompilerCollectorAndThreads) { Call("busyJvm"); }
TEST(Clean, AttachAndDetach) { std::thread(AttachThread, true).join(); }
TEST(Clean, AFewLocalReferences) { Use(env->NewStringUTF("harness code rarely deletes these")); }

}  // namespace
