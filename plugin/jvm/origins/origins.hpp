#pragma once

// Works out the origin of a block or a JNI resource in a process with a JVM: whether the program or
// the JVM made it, and by which calls. Native frames, Java frames and the native frames that called
// Java are joined into one stack.

#include "jvm/vm/this_java_thread.hpp"
#include "runtime/stack.hpp"

namespace leakgate::jvm {

// The native frames, up to the first frame of code that the JVM generated.
runtime::StackId CaptureNativeStack(const runtime::CallSite& site);

// The origin has no context, and so belongs to no scope, if the JDK itself made the call.
runtime::Origin OriginOfJniCall(const runtime::CallSite& site);

// Like OriginOfJniCall, but a call from inside a native method gets no context either.
runtime::Origin OriginOutsideJava(const runtime::CallSite& site);

// The origin of what Unsafe has just allocated: the Java caller's if that is the program, as
// through ByteBuffer.allocateDirect or an Arena, and otherwise the JDK's. Call it inside a
// ScopedRuntime.
runtime::Origin OriginOfUnsafeMemory(const runtime::CallSite& site);

// The JVM allocates its first blocks before leakgate has recognised it, so they are recorded as the
// program's. This marks them as the JVM's.
void DisownEarlyJvmBlocks();

// Defined in agent/discovery.cpp. Called inside an allocation hook, and may call LeaveRuntime.
void NoticeAllocationByLibjava(runtime::Address caller);

// Exists while native code calls Java. No native unwinder gets past Java frames, so the native
// stack of the caller is saved here.
class Upcall {
 public:
  explicit Upcall(const runtime::CallSite& site);
  Upcall(const Upcall&) = delete;
  Upcall& operator=(const Upcall&) = delete;
  ~Upcall() {
    this_java_thread.upcall = outer_;
    --this_java_thread.upcall_depth;
  }

  [[nodiscard]] runtime::StackId stack() const { return stack_; }
  [[nodiscard]] const Upcall* outer() const { return outer_; }

 private:
  runtime::StackId stack_ = runtime::kEmptyStack;
  const Upcall* outer_ = this_java_thread.upcall;
};

}  // namespace leakgate::jvm
