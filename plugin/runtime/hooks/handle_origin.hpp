#pragma once

#include "runtime/blocks/origin.hpp"

namespace leakgate::runtime {

// The origin of a descriptor, a thread or a mapping. Under a ScopedIgnore it belongs to no scope.
[[gnu::always_inline]] inline Origin CaptureHandleOrigin(const CallSite& site, EntryPoint entry) {
  Origin origin = CaptureOrigin(site, entry);
  stack_depot.Keep(origin.stack);
  if (this_thread.ignore_depth != 0) origin.context = kNoContext;
  return origin;
}

}  // namespace leakgate::runtime
