// JUnit from version 3 on, TestNG, and the build tools that start them. The adapters are in
// jvm/junit.

#include "model/harnesses/harness.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

class JUnitHarness : public Harness {
 public:
  std::string_view Name() const override { return "junit"; }

  bool IsOwnFrame(const Frame& frame, std::string_view function) const override {
    return frame.language == Language::kJava &&
           StartsWithAny(function, {"org.junit.", "junit.", "org.opentest4j.", "org.testng.",
                                    "org.apache.maven.surefire.", "org.gradle.",
                                    "worker.org.gradle.", "leakgate.junit."});
  }

  bool IsRunner(const Frame& frame) const override {
    return frame.language == Language::kJava &&
           StartsWithAny(
               frame.function,
               {"org.junit.platform.", "org.junit.jupiter.engine.", "org.junit.runners.",
                "org.junit.internal.runners.", "junit.framework.TestCase.run",
                "org.testng.internal.invokers.", "org.testng.internal.MethodInvocationHelper."});
  }
};

}  // namespace

const Harness& JUnit() {
  static const auto* harness = new JUnitHarness;
  return *harness;
}

}  // namespace leakgate::model
