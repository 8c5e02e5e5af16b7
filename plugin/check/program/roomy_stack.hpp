#pragma once

#include <functional>

namespace leakgate::check {

// Calls work(frame) on a stack that is large enough for reading debug data. A program can exit on a
// small stack: a thread's, a fiber's or a signal handler's. `work` then runs on a temporary stack,
// and receives a frame on that stack in place of `frame`. `work` must not throw.
void CallOnRoomyStack(const void* frame, const std::function<void(const void*)>& work);

}  // namespace leakgate::check
