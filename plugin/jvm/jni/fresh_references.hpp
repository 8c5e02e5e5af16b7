#pragma once

// HotSpot gives out the value of a deleted global reference again at once, while copies of it still
// lie on the stack of the thread that had it. They would hide a leak of the new reference. So the
// thread that runs the tests passes over the values that other threads have had.

#include <jni.h>

namespace leakgate::jvm {

struct ReferenceFunctions {
  jobject(JNICALL* make)(JNIEnv*, jobject);
  void(JNICALL* drop)(JNIEnv*, jobject);
};

void NoteThatThisThreadRunsTests();

// Call it for every global or weak reference that is deleted.
void NoteDeletedReference(jobject reference);

// As `functions.make`.
jobject MakeFreshReference(JNIEnv* env, jobject object, ReferenceFunctions functions);

}  // namespace leakgate::jvm
