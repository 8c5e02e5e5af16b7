#pragma once

#include <sys/prctl.h>

#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {

// A process that has changed its user, or has forbidden core dumps, may not open its own `pagemap`
// and `syscall` files in /proc. This object makes the process dumpable for its lifetime, as
// LeakSanitizer does for a scan.
class ScopedProcAccess {
 public:
  ScopedProcAccess() : was_banned_(kernel::ControlProcess(PR_GET_DUMPABLE) != 1) {
    if (was_banned_) kernel::ControlProcess(PR_SET_DUMPABLE, 1);
  }
  ScopedProcAccess(const ScopedProcAccess&) = delete;
  ScopedProcAccess& operator=(const ScopedProcAccess&) = delete;
  ~ScopedProcAccess() {
    if (was_banned_) kernel::ControlProcess(PR_SET_DUMPABLE, 0);
  }

 private:
  bool was_banned_;
};

}  // namespace leakgate::runtime
