#pragma once

#include <cerrno>

#include "runtime/basics.hpp"

namespace leakgate::check {

// While an InternalWork exists, whatever this thread allocates or opens counts as leakgate's own
// and belongs to no scope. Every entry point of the check layer creates one first.
class InternalWork {
 public:
  InternalWork() { ++runtime::this_thread.internal_depth; }
  InternalWork(const InternalWork&) = delete;
  InternalWork& operator=(const InternalWork&) = delete;
  ~InternalWork() {
    --runtime::this_thread.internal_depth;
    errno = saved_errno_;
  }

 private:
  int saved_errno_ = errno;
};

}  // namespace leakgate::check
