#include "check/inspect/jvm_support.hpp"

#include <utility>

#include "check/session/reporter.hpp"
#include "jvm/absent/seen_jvm.hpp"

namespace leakgate::check {
namespace {

class AbsentJvmSupport : public JvmSupport {
 public:
  void ScopeEnded(Scope& /*scope*/) override {
    if (!jvm::has_seen_jvm.load() || std::exchange(has_warned_, true)) return;
    PrintLine(
        "leakgate: this program runs a JVM, but leakgate was built without its JVM support. JNI "
        "resources are not checked, and the JVM's own blocks may be taken for leaks. Install a JDK "
        "and configure with -DLEAKGATE_WITH_JVM=ON.");
  }

 private:
  bool has_warned_ = false;
};

}  // namespace

JvmSupport& TheJvmSupport() {
  static auto* support = new AbsentJvmSupport;
  return *support;
}

}  // namespace leakgate::check
