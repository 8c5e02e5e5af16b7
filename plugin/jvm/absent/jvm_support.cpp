#include "check/inspect/jvm_support.hpp"

namespace leakgate::check {

JvmSupport& TheJvmSupport() {
  static auto* support = new JvmSupport;
  return *support;
}

}  // namespace leakgate::check
