#include <dlfcn.h>

#include "attach/java.hpp"

namespace leakgate::attach {

std::string HookJvm() {
  if (dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD) == nullptr) return {};
  return "leakgate was built without its JVM support.";
}

void UnhookJvm() {}

std::vector<JniRecord> ListJniResources() { return {}; }

}  // namespace leakgate::attach
