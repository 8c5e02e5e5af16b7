// In a build without the JVM support, a JVM is a library like any other.

#include <cstring>

#include "jvm/absent/seen_jvm.hpp"
#include "runtime/hooks.hpp"
#include "runtime/stack.hpp"

namespace leakgate::runtime {

void upcall::NoticeModule(const Module& module) {
  if (std::strstr(module.path.data(), "/libjvm.so") != nullptr) jvm::has_seen_jvm.store(true);
}

Origin upcall::CaptureBesideJvm(CallSite site, EntryPoint entry) {
  return CaptureNativeOrigin(site, entry);
}

JavaFrameName upcall::NameOfJavaFrame(std::uint32_t /*id*/) { return {}; }

}  // namespace leakgate::runtime
