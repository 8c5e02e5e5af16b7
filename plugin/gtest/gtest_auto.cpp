// Installs the listener, whatever the program's main does. This file can be compiled into one
// program several times, so its one external symbol is weak.
#include <gtest/gtest.h>

#include <leakgate/gtest.hpp>
#include <string>

// The CMake target makes the linker require this symbol. Otherwise the linker would drop this file
// when it is part of a static library.
LEAKGATE_ANCHOR(leakgate_gtest_auto)

namespace leakgate {
namespace {

// A death test's child gets no listener events, so it could never complete a report.
bool IsDeathTestChild() {
  for (const std::string& argument : testing::internal::GetArgvs()) {
    if (argument.rfind("--gtest_internal_run_death_test=", 0) == 0) return true;
  }
  return false;
}

// Appends the listener from an environment's SetUp. A static constructor cannot do it, because the
// listener must be appended after InitGoogleTest.
class Installer : public testing::Environment {
 public:
  void SetUp() override {
    if (Listener::Exists() || IsDeathTestChild()) return;
    auto* listener = new Listener;
    testing::UnitTest::GetInstance()->listeners().Append(listener);
    listener->BeginRound();
  }
};

// With no test to run, as in an empty shard, GoogleTest sets up no environment, so Installer never
// runs. This listener writes the report that the gate still needs.
class EmptyRunReporter : public testing::EmptyTestEventListener {
 public:
  void OnTestProgramStart(const testing::UnitTest& run) override {
    if (!Listener::Exists() && Listener::IsEmpty(run)) Listener().OnTestProgramStart(run);
  }
};

struct Registration {
  Registration() {
    LEAKGATE_CALL(leakgate_answer_help());
    testing::AddGlobalTestEnvironment(new Installer);
    testing::UnitTest::GetInstance()->listeners().Append(new EmptyRunReporter);
  }
};

#ifdef LEAKGATE_NO_HOOKS
const Registration registration;
#else
// Constructed early, so that the program's own environments are set up after Installer, and so are
// checked.
const Registration registration __attribute__((init_priority(65000)));
#endif

}  // namespace
}  // namespace leakgate
