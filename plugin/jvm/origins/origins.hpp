#pragma once

// Whose is a block or a JNI resource, and which calls made it? Native frames, Java frames and the
// native frames that called Java are joined into one stack.

#include "jvm/vm/this_java_thread.hpp"
#include "runtime/blocks/origin.hpp"

namespace leakgate::jvm {

// The frames up to the first generated one.
runtime::StackId CaptureNativeStack(const runtime::CallSite& site);

// Has no context if the call is the JDK's own.
runtime::Origin OriginOfJniCall(const runtime::CallSite& site);

// The same, but also without a context if the call comes from inside a native method.
runtime::Origin OriginOutsideJava(const runtime::CallSite& site);

// The JVM's first blocks come before it has been recognised. This hands them over to it.
void DisownEarlyJvmBlocks();

// While one lives, native code is calling Java. No unwinder gets through Java's frames, so the
// native ones above them are saved here.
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
