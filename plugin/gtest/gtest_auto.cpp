// Installs the listener, whatever the program's main does. This file can be compiled into one
// program several times, so its one external symbol is weak.
#include <gtest/gtest.h>

#include <leakgate/gtest.hpp>
#include <string>

// The CMake target asks the linker for this, or a static library's copy of the file would be
// dropped.
extern "C" __attribute__((weak)) void leakgate_gtest_auto() {}

namespace leakgate {
namespace {

// Such a process gets no events, so it could never complete a report.
bool IsDeathTestChild() {
  for (const std::string& argument : testing::internal::GetArgvs()) {
    if (argument.rfind("--gtest_internal_run_death_test=", 0) == 0) return true;
  }
  return false;
}

// A static constructor runs before InitGoogleTest, which is too early to append a listener.
class Installer : public testing::Environment {
 public:
  void SetUp() override {
    if (Listener::Exists() || IsDeathTestChild()) return;
    auto* listener = new Listener;
    testing::UnitTest::GetInstance()->listeners().Append(listener);
    listener->BeginRound();
  }
};

// With no test to run, as in an empty shard, no environment is set up. The gate still needs a
// report.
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

// Early, so that the program's own environments come after ours and are checked.
const Registration registration __attribute__((init_priority(65000)));

}  // namespace
}  // namespace leakgate
