#pragma once

#include <jni.h>

namespace leakgate::jvm {

// Replaces the JVM's JNI functions with hooks that record in JniResources what is acquired and
// released. False if the JVM refuses.
bool InstallJniHooks();

// Ends the critical sections that this thread has left open, which would block the collector.
void GiveBackCriticalSections(JNIEnv* env);

// The name of the JNI function in a slot of the table, once it is hooked.
template <auto kSlot>
inline const char* name_of = "";

// The parts of InstallJniHooks.
void HookSharedResources(JNINativeInterface_& table);  // Those that any thread can release.
void HookThreadsResources(JNINativeInterface_& table);
void HookCalls(JNINativeInterface_& table);
void HookAttachments();

}  // namespace leakgate::jvm
