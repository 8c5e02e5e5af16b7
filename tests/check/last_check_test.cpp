// The check after the static destructors.
#include <gtest/gtest.h>

#include <csignal>

#include "support/subject.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::scenarios {
namespace {

TEST(LastCheck, NamesTheTestAndTheDestructor) {
  EXPECT_TRUE(Shows(
      RunOne("at_exit", "Dropped.ByARegistry"), 1,
      {"PASSED", "Failure at exit", "Leaked 4,096 bytes in 1 block in the test Dropped.ByARegistry",
       "AddPlugin", "were destroyed, in Registry::~Registry"}));
  EXPECT_TRUE(Shows(RunOne("at_exit", "Dropped.ByAWeakPointer"), 1,
                    {"Dropped.ByAWeakPointer", "in std::vector<std::weak_ptr<Session>>::~vector"}));
  EXPECT_TRUE(Shows(RunOne("at_exit", "Dropped.ByALibrary"), 1,
                    {"Leaked 77 bytes", "in std::vector<void*>::~vector"}));
}

TEST(LastCheck, PassesWhatIsStillHeld) {
  for (const std::string test :
       {"NeverDestroyed", "HeldByAnObjectOfMain", "MocksThatMayLeak", "BesideABusyThread"}) {
    EXPECT_TRUE(Shows(RunOne("at_exit", "Clean." + test), 0, {"1 test checked"}));
  }
}

TEST(LastCheck, LetsNoSleepingThreadWake) {
  EXPECT_TRUE(Shows(RunOne("at_exit", "Dropped.BesideASleepingThread"), 1, {"Failure at exit"}));
}

TEST(LastCheck, CanBeSuppressedOrAccepted) {
  const support::TemporaryFolder folder;
  const std::string rules = folder.Write("leaks.supp", "leak:AddPlugin\n");
  EXPECT_TRUE(
      Shows(RunOne("at_exit", "Dropped.ByARegistry", {{"LEAKGATE_SUPPRESSIONS", rules}}), 0));

  const std::string reports = folder.PathOf("reports");
  const std::string baseline = folder.PathOf("baseline.json");
  RunOne("at_exit", "Dropped.ByARegistry", {{"LEAKGATE_OUTPUT", reports}});
  EXPECT_TRUE(Shows(Execute({COMMAND, "gate", reports}), 1, {"Dropped.ByARegistry"}));
  EXPECT_TRUE(Shows(Execute({COMMAND, "baseline", reports, "-o", baseline}), 0));
  EXPECT_TRUE(Shows(Execute({COMMAND, "gate", reports, "--baseline", baseline}), 0));
  EXPECT_TRUE(
      Shows(RunOne("at_exit", "Dropped.ByARegistry", {{"LEAKGATE_BASELINE", baseline}}), 0));
}

TEST(LastCheck, LeavesTheReportCompleteIfADestructorCrashes) {
  const support::TemporaryFolder folder;
  EXPECT_TRUE(
      Shows(RunOne("at_exit", "Crash.*", {{"LEAKGATE_OUTPUT", folder.path()}}), 128 + SIGABRT));
  EXPECT_TRUE(Shows(Execute({COMMAND, "gate", folder.path()}), 0, {"1 test"}));
}

TEST(EarlyExit, FailsTheRunEvenWithoutExitHandlers) {
  EXPECT_TRUE(Shows(RunOne("at_exit", "Abrupt.Exits"), 1, {"called _exit(0) during Abrupt.Exits"}));
}

}  // namespace
}  // namespace leakgate::scenarios
