#pragma once

#include <jni.h>

namespace leakgate::jvm {

// Collects, and gives Cleaners and finalizers a bounded time to free what they own. Does nothing
// while a critical section stays open, since the collection would wait for it for ever. That can
// only hide a leak: an object that awaits its cleanup still counts as holding its handle.
void CollectAndClean(JNIEnv* env);

}  // namespace leakgate::jvm
