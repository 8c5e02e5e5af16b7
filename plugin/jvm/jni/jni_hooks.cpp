// Hooks for the JNI functions that acquire and release resources. A resource is recorded after the
// JVM hands it out, and its record is removed before the JVM takes it back, because the JVM can
// give the same handle to another thread at once.
#include "jvm/jni/jni_hooks.hpp"

#include <type_traits>

#include "check/inspect/internal_work.hpp"
#include "jvm/jni/fresh_references.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "jvm/origins/java_frames.hpp"
#include "jvm/origins/origins.hpp"
#include "jvm/origins/unsafe_memory.hpp"
#include "jvm/vm/java_vm.hpp"
#include "jvm/vm/jdk_modules.hpp"
#include "runtime/record.hpp"
#include "runtime/stack.hpp"

namespace leakgate::jvm {
namespace {

using runtime::CallSite;
using runtime::Origin;
using runtime::ThisCallSite;
using Table = JNINativeInterface_;

std::optional<JniResource> Release(const CallSite& site, ResourceKind kind, Disguised handle) {
  // The JDK's own calls are ignored, except those that delete a global or weak reference: a tail
  // call at the end of the program's JNI_OnUnload seems to come from the JDK.
  if (kind > ResourceKind::kWeakReference && IsJdkCode(site.return_address)) return std::nullopt;
  return JniResources::Get().Release(kind, handle);
}

runtime::StackId WithInnermostFrame(runtime::StackId stack, std::uint32_t java_frame) {
  const runtime::ScopedRuntime in_runtime;
  return runtime::stack_depot.Extend(stack, runtime::MakeJavaFrameKey(java_frame));
}

bool IsClass(jobject object) {
  jint status = 0;
  return java_vm.jvmti->GetClassStatus(static_cast<jclass>(object), &status) == JVMTI_ERROR_NONE;
}

template <ResourceKind kResource, auto kSlot, typename... Arguments>
auto AcquireFromJvm(JNIEnv* env, Arguments... arguments) {
  if constexpr (kResource <= ResourceKind::kWeakReference) {
    return MakeFreshReference(env, arguments..., kResource == ResourceKind::kWeakReference);
  } else {
    return (java_vm.jni->*kSlot)(env, arguments...);
  }
}

template <ResourceKind kResource, auto kSlot, typename Result, typename... Arguments>
Result JNICALL AcquireAndRecord(JNIEnv* env, Arguments... arguments) {
  const Origin origin = OriginOfJniCall(ThisCallSite());
  if (origin.context == runtime::kNoContext) return (java_vm.jni->*kSlot)(env, arguments...);
  const Result handle = AcquireFromJvm<kResource, kSlot>(env, arguments...);
  if (handle == nullptr) return handle;
  JniResource resource{kResource, name_of<kSlot>, origin, Disguised(handle)};
  if constexpr (std::is_same_v<Result, jobject>) resource.is_to_class = IsClass(handle);
  static const std::uint32_t kFunctionFrame = FrameOfJniFunction(name_of<kSlot>);
  resource.counted_stack = WithInnermostFrame(origin.stack, kFunctionFrame);
  JniResources::Get().Acquire(resource);
  return handle;
}

template <ResourceKind kResource, auto kSlot>
void JNICALL DeleteReference(JNIEnv* env, jobject reference) {
  Release(ThisCallSite(), kResource, Disguised(reference));
  RetireReference(env, reference, kResource == ResourceKind::kWeakReference);
}

template <auto kSlot, typename Character>
void JNICALL ReleaseCharacters(JNIEnv* env, jstring text, const Character* characters) {
  Release(ThisCallSite(), ResourceKind::kStringCharacters, Disguised(characters));
  (java_vm.jni->*kSlot)(env, text, characters);
}

template <auto kSlot, typename Array, typename Element>
void JNICALL ReleaseElements(JNIEnv* env, Array array, Element* elements, jint mode) {
  if (mode != JNI_COMMIT)
    Release(ThisCallSite(), ResourceKind::kArrayElements, Disguised(elements));
  (java_vm.jni->*kSlot)(env, array, elements, mode);
}

// -Xcheck:jni warns of every JNI call inside a critical section. That mode is recognised by its
// handing out copies of the data.
bool MayCallJni() {
  return this_java_thread.open_critical_sections == 0 ||
         !this_java_thread.critical_sections_are_copies;
}

template <ResourceKind kResource, auto kSlot, typename Result, typename Object>
Result JNICALL BeginCritical(JNIEnv* env, Object object, jboolean* is_copy) {
  const Origin origin = OriginOfJniCall(ThisCallSite());
  if (origin.context == runtime::kNoContext) {
    const Result memory = (java_vm.jni->*kSlot)(env, object, is_copy);
    if (memory != nullptr) ++this_java_thread.jdk_critical_sections;
    return memory;
  }
  jobject kept = MayCallJni() ? java_vm.jni->NewGlobalRef(env, object) : nullptr;
  const Result memory = (java_vm.jni->*kSlot)(env, object, is_copy);
  if (memory == nullptr) {
    if (kept != nullptr) java_vm.jni->DeleteGlobalRef(env, kept);
    return memory;
  }
  if (this_java_thread.open_critical_sections++ == 0) {
    runtime::Block copy;
    this_java_thread.critical_sections_are_copies =
        runtime::block_table.FindAround(runtime::AddressOf(memory), copy) &&
        copy.begin != runtime::AddressOf(memory);
  }
  JniResources::Get().Acquire({kResource, name_of<kSlot>, origin, Disguised(memory), kept});
  return memory;
}

// HotSpot ends the critical section whatever `mode` is, even for JNI_COMMIT.
template <ResourceKind kResource, auto kSlot, typename Object, typename Memory, typename... Mode>
void JNICALL EndCritical(JNIEnv* env, Object object, Memory memory, Mode... mode) {
  const std::optional<JniResource> resource = Release(ThisCallSite(), kResource, Disguised(memory));
  if (resource && resource->taken_back) return;
  (java_vm.jni->*kSlot)(env, object, memory, mode...);
  if (!resource) {
    std::uint32_t& open = this_java_thread.jdk_critical_sections;
    if (open != 0) --open;
    if (open == 0) DeleteDeferredReferences(env);
    return;
  }
  --this_java_thread.open_critical_sections;
  if (resource->critical_object != nullptr) RetireReference(env, resource->critical_object, false);
}

// Identifies a monitor by its object's hash code, since references to one object can differ.
Disguised IdentityOf(jobject object) {
  jint hash = 0;
  java_vm.jvmti->GetObjectHashCode(object, &hash);
  return Disguised(static_cast<runtime::Address>(hash));
}

jint JNICALL EnterMonitor(JNIEnv* env, jobject object) {
  const Origin origin = OriginOfJniCall(ThisCallSite());
  const jint status = java_vm.jni->MonitorEnter(env, object);
  if (status == JNI_OK && origin.context != runtime::kNoContext) {
    JniResources::Get().Acquire(
        {ResourceKind::kMonitor, "MonitorEnter", origin, IdentityOf(object)});
  }
  return status;
}

jint JNICALL ExitMonitor(JNIEnv* env, jobject object) {
  Release(ThisCallSite(), ResourceKind::kMonitor, IdentityOf(object));
  return java_vm.jni->MonitorExit(env, object);
}

jint JNICALL PushLocalFrame(JNIEnv* env, jint capacity) {
  const Origin origin = OriginOfJniCall(ThisCallSite());
  const jint status = java_vm.jni->PushLocalFrame(env, capacity);
  if (status == JNI_OK)
    JniResources::Get().Acquire({ResourceKind::kLocalFrame, "PushLocalFrame", origin, {}});
  return status;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a template.
#define LEAKGATE_ACQUIRE(function, hook, kind) \
  name_of<& Table::function> = #function;      \
  table.function = hook<ResourceKind::kind, &Table::function>
// NOLINTEND(bugprone-macro-parentheses)
#define LEAKGATE_ACQUIRE_ELEMENTS(Type)                                         \
  LEAKGATE_ACQUIRE(Get##Type##ArrayElements, AcquireAndRecord, kArrayElements); \
  table.Release##Type##ArrayElements = ReleaseElements<&Table::Release##Type##ArrayElements>

void HookSharedResources(Table& table) {
  LEAKGATE_ACQUIRE(NewGlobalRef, AcquireAndRecord, kGlobalReference);
  LEAKGATE_ACQUIRE(DeleteGlobalRef, DeleteReference, kGlobalReference);
  LEAKGATE_ACQUIRE(NewWeakGlobalRef, AcquireAndRecord, kWeakReference);
  LEAKGATE_ACQUIRE(DeleteWeakGlobalRef, DeleteReference, kWeakReference);
  LEAKGATE_ACQUIRE(GetStringChars, AcquireAndRecord, kStringCharacters);
  table.ReleaseStringChars = ReleaseCharacters<&Table::ReleaseStringChars>;
  LEAKGATE_ACQUIRE(GetStringUTFChars, AcquireAndRecord, kStringCharacters);
  table.ReleaseStringUTFChars = ReleaseCharacters<&Table::ReleaseStringUTFChars>;
  LEAKGATE_ACQUIRE_ELEMENTS(Boolean);
  LEAKGATE_ACQUIRE_ELEMENTS(Byte);
  LEAKGATE_ACQUIRE_ELEMENTS(Char);
  LEAKGATE_ACQUIRE_ELEMENTS(Short);
  LEAKGATE_ACQUIRE_ELEMENTS(Int);
  LEAKGATE_ACQUIRE_ELEMENTS(Long);
  LEAKGATE_ACQUIRE_ELEMENTS(Float);
  LEAKGATE_ACQUIRE_ELEMENTS(Double);
}

void HookThreadsResources(Table& table) {
  LEAKGATE_ACQUIRE(GetPrimitiveArrayCritical, BeginCritical, kArrayCritical);
  LEAKGATE_ACQUIRE(ReleasePrimitiveArrayCritical, EndCritical, kArrayCritical);
  LEAKGATE_ACQUIRE(GetStringCritical, BeginCritical, kStringCritical);
  LEAKGATE_ACQUIRE(ReleaseStringCritical, EndCritical, kStringCritical);
  table.MonitorEnter = EnterMonitor;
  table.MonitorExit = ExitMonitor;
  table.PushLocalFrame = PushLocalFrame;
}

#undef LEAKGATE_ACQUIRE_ELEMENTS
#undef LEAKGATE_ACQUIRE

bool InstallJniHooks() {
  // Edited in place: a newer JVM's table is longer than the one that this was compiled with.
  JvmtiArray<Table> table;
  if (java_vm.jvmti->GetJNIFunctionTable(&table.items) != JVMTI_ERROR_NONE) return false;
  PrepareFreshReferences(Visit().env());
  HookSharedResources(*table.items);
  HookThreadsResources(*table.items);
  HookCalls(*table.items);
  table.items->RegisterNatives = RegisterNativesAndWrapUnsafe;
  HookAttachments();
  return java_vm.jvmti->SetJNIFunctionTable(table.items) == JVMTI_ERROR_NONE;
}

void GiveBackCriticalSections(JNIEnv* env) {
  if (this_java_thread.open_critical_sections == 0) return;
  const check::InternalWork work;
  const std::vector<JniResource> resources = JniResources::Get().TakeBackCriticalSections();
  for (const JniResource& resource : resources) {
    auto* memory = runtime::PointerTo<jchar>(resource.handle.value());
    if (resource.kind == ResourceKind::kStringCritical) {
      java_vm.jni->ReleaseStringCritical(env, static_cast<jstring>(resource.critical_object),
                                         memory);
    } else {
      java_vm.jni->ReleasePrimitiveArrayCritical(env, static_cast<jarray>(resource.critical_object),
                                                 memory, JNI_ABORT);
    }
    --this_java_thread.open_critical_sections;
  }
  for (const JniResource& resource : resources)
    java_vm.jni->DeleteGlobalRef(env, resource.critical_object);
}

}  // namespace leakgate::jvm
