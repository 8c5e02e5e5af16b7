// The JNI functions that lend something, and those that take it back. A loan is recorded after it
// is made and removed before it ends, because another thread can be given the same handle at once.
#include "jvm/jni_hooks.hpp"

#include "check/inspect/internal_work.hpp"
#include "jvm/fresh_references.hpp"
#include "jvm/java_frames.hpp"
#include "jvm/jdk_modules.hpp"
#include "jvm/ledger.hpp"
#include "jvm/machine.hpp"
#include "jvm/origins.hpp"
#include "runtime/heap/block_table.hpp"

namespace leakgate::jvm {
namespace {

using runtime::CallSite;
using runtime::Origin;
using runtime::ThisCallSite;
using Table = JNINativeInterface_;

std::optional<Loan> Return(const CallSite& site, Resource resource, Disguised handle) {
  // A call that ends JNI_OnUnload is a jump, and seems to come from the JDK.
  if (resource > Resource::kWeakReference && IsJdkCode(site.return_address)) return std::nullopt;
  return Ledger::Get().Return(resource, handle);
}

bool IsClass(jobject object) {
  jint status = 0;
  return machine.jvmti->GetClassStatus(static_cast<jclass>(object), &status) == JVMTI_ERROR_NONE;
}

template <auto kSlot>
const char* name_of = "";

template <Resource kResource, auto kSlot, typename... Arguments>
auto Borrow(JNIEnv* env, Arguments... arguments) {
  const Table& jni = *machine.jni;
  if constexpr (kResource == Resource::kGlobalReference) {
    return MakeFreshReference(env, arguments..., {jni.*kSlot, jni.DeleteGlobalRef});
  } else if constexpr (kResource == Resource::kWeakReference) {
    return MakeFreshReference(env, arguments..., {jni.*kSlot, jni.DeleteWeakGlobalRef});
  } else {
    return (jni.*kSlot)(env, arguments...);
  }
}

template <Resource kResource, auto kSlot, typename Result, typename... Arguments>
Result JNICALL Take(JNIEnv* env, Arguments... arguments) {
  const Origin origin = OriginOfJniCall(ThisCallSite());
  const Result handle = Borrow<kResource, kSlot>(env, arguments...);
  if (handle == nullptr || origin.context == runtime::kNoContext) return handle;
  Loan loan{kResource, name_of<kSlot>, origin, Disguised(handle)};
  if constexpr (kResource == Resource::kGlobalReference) loan.is_to_class = IsClass(handle);
  Ledger::Get().Lend(loan);
  return handle;
}

template <Resource kResource, auto kSlot>
void JNICALL DeleteReference(JNIEnv* env, jobject reference) {
  Return(ThisCallSite(), kResource, Disguised(reference));
  if constexpr (!BelongsToThread(kResource)) NoteDeletedReference(reference);
  (machine.jni->*kSlot)(env, reference);
}

template <auto kSlot, typename Character>
void JNICALL ReleaseCharacters(JNIEnv* env, jstring text, const Character* characters) {
  Return(ThisCallSite(), Resource::kStringCharacters, Disguised(characters));
  (machine.jni->*kSlot)(env, text, characters);
}

template <auto kSlot, typename Array, typename Element>
void JNICALL ReleaseElements(JNIEnv* env, Array array, Element* elements, jint mode) {
  if (mode != JNI_COMMIT) Return(ThisCallSite(), Resource::kArrayElements, Disguised(elements));
  (machine.jni->*kSlot)(env, array, elements, mode);
}

// -Xcheck:jni, which lends copies, warns of every JNI call inside a critical section.
bool MayCallJni() {
  return this_java_thread.open_critical_sections == 0 ||
         !this_java_thread.critical_sections_are_copies;
}

template <Resource kResource, auto kSlot, typename Result, typename Object>
Result JNICALL BeginCritical(JNIEnv* env, Object object, jboolean* is_copy) {
  const Origin origin = OriginOfJniCall(ThisCallSite());
  if (origin.context == runtime::kNoContext) {
    const Result memory = (machine.jni->*kSlot)(env, object, is_copy);
    if (memory != nullptr) ++this_java_thread.jdk_critical_sections;
    return memory;
  }
  jobject kept = MayCallJni() ? machine.jni->NewGlobalRef(env, object) : nullptr;
  const Result memory = (machine.jni->*kSlot)(env, object, is_copy);
  if (memory == nullptr) {
    if (kept != nullptr) machine.jni->DeleteGlobalRef(env, kept);
    return memory;
  }
  if (this_java_thread.open_critical_sections++ == 0) {
    runtime::Block copy;
    this_java_thread.critical_sections_are_copies =
        runtime::block_table.FindAround(runtime::AddressOf(memory), copy) &&
        copy.begin != runtime::AddressOf(memory);
  }
  Ledger::Get().Lend({kResource, name_of<kSlot>, origin, Disguised(memory), kept});
  return memory;
}

// HotSpot ends the section whatever the mode is.
template <Resource kResource, auto kSlot, typename Object, typename Memory, typename... Mode>
void JNICALL EndCritical(JNIEnv* env, Object object, Memory memory, Mode... mode) {
  const std::optional<Loan> loan = Return(ThisCallSite(), kResource, Disguised(memory));
  if (loan && loan->taken_back) return;
  (machine.jni->*kSlot)(env, object, memory, mode...);
  if (!loan) {
    std::uint32_t& open = this_java_thread.jdk_critical_sections;
    if (open != 0) --open;
    if (open == 0) DeleteDeferredReferences(env);
    return;
  }
  --this_java_thread.open_critical_sections;
  if (loan->critical_object == nullptr) return;
  NoteDeletedReference(loan->critical_object);
  machine.jni->DeleteGlobalRef(env, loan->critical_object);
}

// The references to an object differ from call to call. Its hash code does not.
Disguised IdentityOf(jobject object) {
  jint hash = 0;
  machine.jvmti->GetObjectHashCode(object, &hash);
  return Disguised(static_cast<runtime::Address>(hash));
}

jint JNICALL EnterMonitor(JNIEnv* env, jobject object) {
  const Origin origin = OriginOfJniCall(ThisCallSite());
  const jint status = machine.jni->MonitorEnter(env, object);
  if (status == JNI_OK && origin.context != runtime::kNoContext) {
    Ledger::Get().Lend({Resource::kMonitor, "MonitorEnter", origin, IdentityOf(object)});
  }
  return status;
}

jint JNICALL ExitMonitor(JNIEnv* env, jobject object) {
  Return(ThisCallSite(), Resource::kMonitor, IdentityOf(object));
  return machine.jni->MonitorExit(env, object);
}

jint JNICALL PushLocalFrame(JNIEnv* env, jint capacity) {
  const Origin origin = OriginOfJniCall(ThisCallSite());
  const jint status = machine.jni->PushLocalFrame(env, capacity);
  if (status == JNI_OK) Ledger::Get().Lend({Resource::kLocalFrame, "PushLocalFrame", origin, {}});
  return status;
}

void HookLoans(Table& table) {
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a template.
#define LEAKGATE_LEND(function, hook, resource) \
  name_of<& Table::function> = #function;       \
  table.function = hook<Resource::resource, &Table::function>
// NOLINTEND(bugprone-macro-parentheses)
#define LEAKGATE_LEND_ELEMENTS(Type)                             \
  LEAKGATE_LEND(Get##Type##ArrayElements, Take, kArrayElements); \
  table.Release##Type##ArrayElements = ReleaseElements<&Table::Release##Type##ArrayElements>

  LEAKGATE_LEND(NewGlobalRef, Take, kGlobalReference);
  LEAKGATE_LEND(DeleteGlobalRef, DeleteReference, kGlobalReference);
  LEAKGATE_LEND(NewWeakGlobalRef, Take, kWeakReference);
  LEAKGATE_LEND(DeleteWeakGlobalRef, DeleteReference, kWeakReference);
  LEAKGATE_LEND(GetStringChars, Take, kStringCharacters);
  table.ReleaseStringChars = ReleaseCharacters<&Table::ReleaseStringChars>;
  LEAKGATE_LEND(GetStringUTFChars, Take, kStringCharacters);
  table.ReleaseStringUTFChars = ReleaseCharacters<&Table::ReleaseStringUTFChars>;
  LEAKGATE_LEND_ELEMENTS(Boolean);
  LEAKGATE_LEND_ELEMENTS(Byte);
  LEAKGATE_LEND_ELEMENTS(Char);
  LEAKGATE_LEND_ELEMENTS(Short);
  LEAKGATE_LEND_ELEMENTS(Int);
  LEAKGATE_LEND_ELEMENTS(Long);
  LEAKGATE_LEND_ELEMENTS(Float);
  LEAKGATE_LEND_ELEMENTS(Double);
  LEAKGATE_LEND(GetPrimitiveArrayCritical, BeginCritical, kArrayCritical);
  LEAKGATE_LEND(ReleasePrimitiveArrayCritical, EndCritical, kArrayCritical);
  LEAKGATE_LEND(GetStringCritical, BeginCritical, kStringCritical);
  LEAKGATE_LEND(ReleaseStringCritical, EndCritical, kStringCritical);
  table.MonitorEnter = EnterMonitor;
  table.MonitorExit = ExitMonitor;
  table.PushLocalFrame = PushLocalFrame;

#undef LEAKGATE_LEND_ELEMENTS
#undef LEAKGATE_LEND
}

}  // namespace

bool InstallJniHooks() {
  // Edited in place: a newer JVM's table is longer than the one that this was compiled with.
  JvmtiArray<Table> table;
  if (machine.jvmti->GetJNIFunctionTable(&table.items) != JVMTI_ERROR_NONE) return false;
  HookLoans(*table.items);
  HookCalls(*table.items);
  HookAttachments();
  return machine.jvmti->SetJNIFunctionTable(table.items) == JVMTI_ERROR_NONE;
}

void GiveBackCriticalSections(JNIEnv* env) {
  if (this_java_thread.open_critical_sections == 0) return;
  const check::InternalWork work;
  const std::vector<Loan> loans = Ledger::Get().TakeBackCriticalSections();
  for (const Loan& loan : loans) {
    auto* memory = runtime::PointerTo<jchar>(loan.handle.value());
    if (loan.resource == Resource::kStringCritical) {
      machine.jni->ReleaseStringCritical(env, static_cast<jstring>(loan.critical_object), memory);
    } else {
      machine.jni->ReleasePrimitiveArrayCritical(env, static_cast<jarray>(loan.critical_object),
                                                 memory, JNI_ABORT);
    }
    --this_java_thread.open_critical_sections;
  }
  for (const Loan& loan : loans) machine.jni->DeleteGlobalRef(env, loan.critical_object);
}

}  // namespace leakgate::jvm
