#pragma once

// HotSpot reuses the value of a deleted global or weak reference at once, while stale copies of it
// still lie on stacks and in blocks. They would hide a leak of the new reference. So a deleted
// value waits in a quarantine: if HotSpot offers it meanwhile, a placeholder reference takes it.

#include <jni.h>

namespace leakgate::jvm {

// Call it before the hooks are installed.
void PrepareFreshReferences(JNIEnv* env);

// These stand in for NewGlobalRef and DeleteGlobalRef, or for their weak twins.
jobject MakeFreshReference(JNIEnv* env, jobject object, bool is_weak);
void RetireReference(JNIEnv* env, jobject reference, bool is_weak);

}  // namespace leakgate::jvm
