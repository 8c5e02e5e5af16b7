// In a build without a JDK, a JVM is a library like any other.

#include "runtime/core/upcalls.hpp"

#include "runtime/blocks/origin.hpp"

namespace leakgate::runtime {

void upcall::NoticeModule(const Module& /*module*/) {}

Origin upcall::CaptureBesideJvm(CallSite site, EntryPoint entry) {
  return CaptureNativeOrigin(site, entry);
}

}  // namespace leakgate::runtime
