#pragma once

#include <jvmti.h>

#include <string>
#include <vector>

#include "runtime/scan/scan.hpp"

namespace leakgate::jvm {

// For JVMTI's events, on the thread itself.
void NoteThreadStart(jthread thread);
void NoteThreadEnd();

// The threads that hold nothing of the program's, although their stacks are full of its stale
// pointers: the JVM's compilers and collectors, and Java threads that wait in the JDK's own code,
// as those of an idle pool do.
void ListIdleThreads(JNIEnv* env, runtime::MappedVector<runtime::IdleThread>& idle);

// Whether no Cleaner and no finalizer is at work.
bool CleanupIsDone(JNIEnv* env);

std::vector<std::string> NamesOfJavaThreads(JNIEnv* env);

}  // namespace leakgate::jvm
