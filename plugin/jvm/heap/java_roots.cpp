#include "jvm/heap/java_roots.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "check/inspect/inconclusive.hpp"
#include "check/inspect/internal_work.hpp"
#include "jvm/heap/heap_walk.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "jvm/origins/java_frames.hpp"
#include "jvm/origins/unsafe_memory.hpp"
#include "jvm/vm/java_vm.hpp"
#include "runtime/record.hpp"
#include "runtime/stack.hpp"

namespace leakgate::jvm {
namespace {

using runtime::Address;

runtime::ImmortalVector<runtime::Block> last_held;

// The low bits of an object's tag count its global references that must not be followed. The high
// bits are these flags.
constexpr jlong kIsThread = jlong{1} << 40;
constexpr jlong kStackChunkClass = kIsThread << 1;
constexpr jlong kStackChunk = kIsThread << 2;
constexpr jlong kReferenceClass = kIsThread << 3;

// The class that stores a parked virtual thread's frames. Null in a JDK without virtual threads.
jclass FindStackChunkClass(JNIEnv* env) {
  constexpr jint kFirstWithVirtualThreads = 19;
  if (java_vm.jdk_version < kFirstWithVirtualThreads) return nullptr;
  jclass type = java_vm.jni->FindClass(env, "jdk/internal/vm/StackChunk");
  java_vm.jni->ExceptionClear(env);
  return type;
}

// JVMTI's walk does not follow the fields of a Class object. So make a local reference to each
// value of those fields, which the walk does follow.
void ReferToValuesOfClasses(JNIEnv* env) {
  JvmtiArray<jclass> classes;
  Require(java_vm.jvmti->GetLoadedClasses(&classes.count, &classes.items), "list its classes");
  jclass of_classes = java_vm.jni->GetObjectClass(env, classes.items[0]);
  for (const auto& [name, type] :
       {std::pair{"classValueMap", "Ljava/lang/ClassValue$ClassValueMap;"},
        std::pair{"classData", "Ljava/lang/Object;"}}) {
    jfieldID field = java_vm.jni->GetFieldID(env, of_classes, name, type);
    java_vm.jni->ExceptionClear(env);
    if (field == nullptr) continue;
    for (jclass each : classes) java_vm.jni->GetObjectField(env, each, field);
  }
  for (jclass each : classes) java_vm.jni->DeleteLocalRef(env, each);
}

// Whether a block that Java points to should be scanned. A direct buffer should: it can hold
// handles. The JDK's other native records, such as a thread's or an Inflater's, hold stale
// pointers.
bool CanHoldHandles(const runtime::Block& block, jlong holder_tag) {
  if (!runtime::IsJvmBlock(block)) return true;
  const std::uint32_t allocator = runtime::stack_depot[block.stack].java_frame();
  return (allocator == kUnsafeFrame || allocator == kLibjvmFrame) && (holder_tag & kIsThread) == 0;
}

class RootWalk : public HeapWalk {
 public:
  explicit RootWalk(runtime::ScanRequest& request) : request_(request) {}

  void PassReferenceObjectsBy() {
    JNIEnv* env = visit_.env();
    jclass reference = java_vm.jni->FindClass(env, "java/lang/ref/Reference");
    JvmtiArray<jclass> classes;
    Require(java_vm.jvmti->GetLoadedClasses(&classes.count, &classes.items), "list its classes");
    for (jclass type : classes) {
      if (java_vm.jni->IsAssignableFrom(env, type, reference) == JNI_TRUE)
        Tag(type, kReferenceClass);
      java_vm.jni->DeleteLocalRef(env, type);
    }
  }

  std::size_t Find() {
    std::size_t passed_by = 0;
    JniResources::Get().ForEach([&](const JniResource& resource) {
      if (resource.kind != ResourceKind::kGlobalReference || !IsWatched(resource.handle.value()))
        return;
      auto* reference = runtime::PointerTo<_jobject>(resource.handle.value());
      Tag(reference, TagOf(reference) + 1);
      ++passed_by;
    });
    JvmtiArray<jthread> threads;
    java_vm.jvmti->GetAllThreads(&threads.count, &threads.items);
    for (jthread thread : threads) {
      Tag(thread, TagOf(thread) | kIsThread);
      java_vm.jni->DeleteLocalRef(visit_.env(), thread);
    }
    request_.given_roots.Clear();
    if (jclass type = FindStackChunkClass(visit_.env())) Tag(type, kStackChunkClass);
    ReferToValuesOfClasses(visit_.env());
    Run();
    ReadStackChunks();
    return passed_by;
  }

 private:
  // JVMTI's walk does not show the locals of a parked virtual thread, so its frames are read word
  // by word, like a native stack.
  void ReadStackChunks() {
    JvmtiArray<jobject> chunks;
    FindTagged(kStackChunk, chunks);
    if (chunks.count == 0) return;
    JNIEnv* env = visit_.env();
    const Unsafe unsafe(env);
    jmethodID read = unsafe.Method("getLong", "(Ljava/lang/Object;J)J");
    for (jobject chunk : chunks) {
      jlong size = 0;
      java_vm.jvmti->GetObjectSize(chunk, &size);
      for (jlong offset = 0; offset < size; offset += sizeof(jlong)) {
        const jlong word = java_vm.jni->CallLongMethod(env, unsafe.object(), read, chunk, offset);
        if (java_vm.jni->ExceptionCheck(env) == JNI_TRUE) {
          throw check::Inconclusive("the stack of a virtual thread could not be read.");
        }
        OnLong({JVMTI_HEAP_REFERENCE_STACK_LOCAL, -1, kIsThread, 0}, word);
      }
      java_vm.jni->DeleteLocalRef(env, chunk);
    }
  }

  [[nodiscard]] bool IsWatched(Address value) const {
    return std::binary_search(request_.watched.begin(), request_.watched.end(), value);
  }

  bool OnReference(const Source& source, Object object) override {
    if ((object.class_tag & kReferenceClass) != 0) return false;
    if (object.class_tag == kStackChunkClass) object.tag = kStackChunk;
    if (source.kind != JVMTI_HEAP_REFERENCE_JNI_GLOBAL || object.tag % kIsThread == 0) return true;
    --object.tag;
    return false;
  }

  void OnLong(const Source& source, Address value) override {
    runtime::Block block;
    const bool is_block = runtime::block_table.FindAround(value & runtime::kAddressMask, block);
    if ((is_block && CanHoldHandles(block, source.tag)) || IsWatched(value)) {
      request_.given_roots.Append(value);
    }
  }

  Visit visit_;
  runtime::ScanRequest& request_;
};

}  // namespace

std::size_t FindJavaRoots(runtime::ScanRequest& request) { return RootWalk(request).Find(); }

void FindStrongJavaRoots(runtime::ScanRequest& request) {
  RootWalk walk(request);
  walk.PassReferenceObjectsBy();
  walk.Find();
}

void KeepLastJavaRoots() {
  const check::InternalWork work;
  runtime::ScanRequest request;
  try {
    FindJavaRoots(request);
  } catch (const check::Inconclusive&) {
    runtime::RecordFault("the JVM ended without showing which handles Java held");
  }
  for (const Address value : request.given_roots) {
    runtime::Block block;
    if (runtime::block_table.FindAround(value & runtime::kAddressMask, block)) {
      last_held.Append(block);
    }
  }
}

void GiveLastJavaRoots(runtime::ScanRequest& request) {
  for (const runtime::Block& held : last_held) {
    if (runtime::block_table.FindAgain(held)) request.given_roots.Append(held.begin);
  }
}

}  // namespace leakgate::jvm
