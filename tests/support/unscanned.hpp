#pragma once

#include <sys/mman.h>

#include "runtime/platform/system_call.hpp"

namespace leakgate::support {

// A page that no hook has seen, and so no root.
inline void** MapUnscannedPage() {
  return runtime::PointerTo<void*>(runtime::SystemCall(
      SYS_mmap, nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

}  // namespace leakgate::support
