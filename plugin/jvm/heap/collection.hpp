#pragma once

#include <jni.h>

namespace leakgate::jvm {

// Forces a garbage collection, and gives Cleaners and finalizers a bounded time to free native
// memory. Does nothing while a JNI critical section stays open, since the collection would wait for
// ever. That can hide a leak but never invent one: an uncollected object still holds its pointer.
void CollectAndClean(JNIEnv* env);

}  // namespace leakgate::jvm
