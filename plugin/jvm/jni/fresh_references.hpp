#pragma once

// HotSpot reuses the value of a deleted global reference at once, while stale copies of that value
// still lie on the stack of the thread that had it. Those copies would hide a leak of the new
// reference. So the thread that runs the tests skips values that other threads have used.

#include <jni.h>

namespace leakgate::jvm {

struct ReferenceFunctions {
  jobject(JNICALL* make)(JNIEnv*, jobject);
  void(JNICALL* drop)(JNIEnv*, jobject);
};

void NoteThatThisThreadRunsTests();

// Call it for every global or weak reference that is deleted.
void NoteDeletedReference(jobject reference);

// Like `functions.make`, but on the thread that runs the tests it avoids such values.
jobject MakeFreshReference(JNIEnv* env, jobject object, ReferenceFunctions functions);

}  // namespace leakgate::jvm
