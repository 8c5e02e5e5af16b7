// Hooks for the JNI functions that can run Java code, and for those that create local references.
#include <cstdarg>
#include <type_traits>

#include "jvm/jni/jni_hooks.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "jvm/origins/origins.hpp"
#include "jvm/vm/java_vm.hpp"
#include "jvm/vm/jdk_modules.hpp"

namespace leakgate::jvm {
namespace {

using runtime::CallSite;
using runtime::ThisCallSite;
using Table = JNINativeInterface_;

// True on an attached thread outside any native method. Inside a native method, the return to Java
// frees the local references.
bool LocalReferencesPileUp() {
  return this_java_thread.is_attached_native && this_java_thread.upcall_depth == 0;
}

template <typename Result>
Result NoteResult(const CallSite& site, const char* function, Result result) {
  if constexpr (std::is_convertible_v<Result, jobject>) {
    if (result != nullptr && LocalReferencesPileUp()) {
      JniResources::Get().Acquire(
          {ResourceKind::kLocalReference, function, OriginOutsideJava(site), Disguised(result)});
    }
  }
  return result;
}

template <auto kSlot, typename... Arguments>
auto RunJava(const CallSite& site, JNIEnv* env, Arguments... arguments) {
  const auto call = [&] {
    const Upcall upcall(site);
    return (java_vm.jni->*kSlot)(env, arguments...);
  };
  if constexpr (std::is_void_v<decltype(call())>) {
    call();
  } else {
    return NoteResult(site, name_of<kSlot>, call());
  }
}

template <auto kSlot, typename Result, typename... Arguments>
Result JNICALL Call(JNIEnv* env, Arguments... arguments) {
  return RunJava<kSlot>(ThisCallSite(), env, arguments...);
}

// Calls va_end after the JNI call that reads the list has returned.
struct ArgumentList {
  ArgumentList() = default;
  ArgumentList(const ArgumentList&) = delete;
  ArgumentList& operator=(const ArgumentList&) = delete;
  ~ArgumentList() { va_end(list); }  // NOLINT(clang-analyzer-*): its owner starts it.

  va_list list;
};

template <auto kListSlot, typename Result, typename Target>
Result JNICALL CallWithDots(JNIEnv* env, Target target, jmethodID method, ...) {
  ArgumentList arguments;
  va_start(arguments.list, method);
  return RunJava<kListSlot>(ThisCallSite(), env, target, method, arguments.list);
}

template <auto kListSlot, typename Result>
Result JNICALL CallNonvirtualWithDots(JNIEnv* env, jobject object, jclass type, jmethodID method,
                                      ...) {
  ArgumentList arguments;
  va_start(arguments.list, method);
  return RunJava<kListSlot>(ThisCallSite(), env, object, type, method, arguments.list);
}

template <auto kSlot, typename Result, typename... Arguments>
Result JNICALL MakeLocal(JNIEnv* env, Arguments... arguments) {
  return NoteResult(ThisCallSite(), name_of<kSlot>, (java_vm.jni->*kSlot)(env, arguments...));
}

void JNICALL DeleteLocalReference(JNIEnv* env, jobject reference) {
  if (LocalReferencesPileUp()) {
    JniResources::Get().Release(ResourceKind::kLocalReference, Disguised(reference));
  }
  java_vm.jni->DeleteLocalRef(env, reference);
}

jobject JNICALL PopLocalFrame(JNIEnv* env, jobject kept) {
  const CallSite site = ThisCallSite();
  if (!IsJdkCode(site.return_address)) JniResources::Get().PopLocalFrame();
  return NoteResult(site, "PopLocalFrame", java_vm.jni->PopLocalFrame(env, kept));
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name templates.
#define LEAKGATE_WRAP(function, hook)     \
  name_of<& Table::function> = #function; \
  table.function = hook<&Table::function>
#define LEAKGATE_WRAP_THREE_FORMS(function, with_dots) \
  LEAKGATE_WRAP(function##A, Call);                    \
  LEAKGATE_WRAP(function##V, Call);                    \
  name_of<& Table::function##V> = #function;           \
  table.function = with_dots<&Table::function##V>
// NOLINTEND(bugprone-macro-parentheses)
#define LEAKGATE_WRAP_CALLS(Type)                                    \
  LEAKGATE_WRAP_THREE_FORMS(Call##Type##Method, CallWithDots);       \
  LEAKGATE_WRAP_THREE_FORMS(CallStatic##Type##Method, CallWithDots); \
  LEAKGATE_WRAP_THREE_FORMS(CallNonvirtual##Type##Method, CallNonvirtualWithDots)
#define LEAKGATE_WRAP_PRIMITIVE(Type) \
  LEAKGATE_WRAP_CALLS(Type);          \
  LEAKGATE_WRAP(New##Type##Array, MakeLocal)

// NOLINTNEXTLINE(readability-function-size): a table.
void HookCalls(Table& table) {
  LEAKGATE_WRAP_CALLS(Void);
  LEAKGATE_WRAP_CALLS(Object);
  LEAKGATE_WRAP_PRIMITIVE(Boolean);
  LEAKGATE_WRAP_PRIMITIVE(Byte);
  LEAKGATE_WRAP_PRIMITIVE(Char);
  LEAKGATE_WRAP_PRIMITIVE(Short);
  LEAKGATE_WRAP_PRIMITIVE(Int);
  LEAKGATE_WRAP_PRIMITIVE(Long);
  LEAKGATE_WRAP_PRIMITIVE(Float);
  LEAKGATE_WRAP_PRIMITIVE(Double);
  LEAKGATE_WRAP_THREE_FORMS(NewObject, CallWithDots);

  // These run a class's initialiser, which is where libraries are loaded.
  LEAKGATE_WRAP(FindClass, Call);
  LEAKGATE_WRAP(DefineClass, Call);
  LEAKGATE_WRAP(AllocObject, Call);
  LEAKGATE_WRAP(GetMethodID, Call);
  LEAKGATE_WRAP(GetStaticMethodID, Call);
  LEAKGATE_WRAP(GetFieldID, Call);
  LEAKGATE_WRAP(GetStaticFieldID, Call);

  LEAKGATE_WRAP(ExceptionOccurred, MakeLocal);
  LEAKGATE_WRAP(GetObjectArrayElement, MakeLocal);
  LEAKGATE_WRAP(GetObjectClass, MakeLocal);
  LEAKGATE_WRAP(GetObjectField, MakeLocal);
  LEAKGATE_WRAP(GetStaticObjectField, MakeLocal);
  LEAKGATE_WRAP(GetSuperclass, MakeLocal);
  LEAKGATE_WRAP(NewDirectByteBuffer, MakeLocal);
  LEAKGATE_WRAP(NewLocalRef, MakeLocal);
  LEAKGATE_WRAP(NewObjectArray, MakeLocal);
  LEAKGATE_WRAP(NewString, MakeLocal);
  LEAKGATE_WRAP(NewStringUTF, MakeLocal);
  LEAKGATE_WRAP(ToReflectedField, MakeLocal);
  LEAKGATE_WRAP(ToReflectedMethod, MakeLocal);
  // JDK 8's table ends before this slot.
  if (java_vm.jdk_version > 8) {
    LEAKGATE_WRAP(GetModule, MakeLocal);
  }
  table.DeleteLocalRef = DeleteLocalReference;
  table.PopLocalFrame = PopLocalFrame;
}

}  // namespace leakgate::jvm
