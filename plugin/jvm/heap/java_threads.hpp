#pragma once

#include <jvmti.h>

#include <string>
#include <vector>

#include "runtime/scan.hpp"

namespace leakgate::jvm {

// Called for JVMTI's ThreadStart and ThreadEnd events, on the thread concerned.
void NoteThreadStart(jthread thread);
void NoteThreadEnd();

// Lists the threads whose stacks a scan should skip: the JVM's compiler and collector threads, and
// Java threads that wait in the JDK's own code, as in an idle pool. They hold none of the program's
// blocks, but their stacks are full of stale pointers.
void ListIdleThreads(JNIEnv* env, runtime::MappedVector<runtime::IdleThread>& idle);

// Whether no Cleaner and no finalizer is at work.
bool CleanupIsDone(JNIEnv* env);

// The addresses of the JNIEnvs of the threads that run Cleaners and finalizers.
std::vector<runtime::Address> EnvsOfCleanupThreads(JNIEnv* env);

std::vector<std::string> NamesOfJavaThreads(JNIEnv* env);

}  // namespace leakgate::jvm
