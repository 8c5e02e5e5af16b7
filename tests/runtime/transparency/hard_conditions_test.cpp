// Under each condition, leakgate gives the right verdict, or says that it cannot and fails.
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "support/process.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::transparency {
namespace {

using support::ProcessResult;
using support::RunProcess;

constexpr const char* kSubject = SUBJECTS "/transparency_subject";

MATCHER_P2(Ends, status, text, "") {
  return arg.status == status && (arg.out + arg.err).find(text) != std::string::npos;
}

ProcessResult RunSubject(const std::string& filter, const support::ProcessOptions& options = {}) {
  return RunProcess({kSubject, "--gtest_filter=" + filter}, options);
}

ProcessResult RunAfter(const std::string& preparation, std::vector<std::string> command = {}) {
  command.insert(command.end(), {"sh", "-c", preparation + R"( && exec "$0" "$1")", kSubject,
                                 "--gtest_filter=Plain.*"});
  return RunProcess(command);
}

support::ProcessOptions With(const std::string& variable, const std::string& value) {
  support::ProcessOptions options;
  options.environment[variable] = value;
  return options;
}

TEST(OwnOperatorNew, IsUsedAndChecked) {
  for (const char* program : {SUBJECTS "/own_new_some", SUBJECTS "/own_new_all"}) {
    EXPECT_THAT(RunProcess({program, "--gtest_filter=-*.Leak"}), Ends(0, "2 tests checked"));
    EXPECT_THAT(RunProcess({program}), Ends(1, "Leaked 77 bytes in 1 block"));
  }
}

TEST(Arena, HidesNoLeak) {
  EXPECT_THAT(RunSubject("Arena.*", With("LEAKGATE_QUARANTINE", "0")),
              Ends(1, "Leaked 40,000 bytes in 1 block"));
}

TEST(HalfOverwrittenPointer, HidesNoLargeBlock) {
  EXPECT_THAT(RunSubject("RoundAddress.*"), Ends(0, "1 test checked"));
}

TEST(DeepBind, IsCheckedLikeAnyLibrary) {
  EXPECT_THAT(RunSubject("DeepBind.*"), Ends(0, "4 tests checked"));
  EXPECT_THAT(RunSubject("DeepBindLeak.*"), Ends(1, "Leaked 123 bytes in 1 block"));
}

TEST(OtherNamespace, HoldsBlocksAndIsSaidToBeUnchecked) {
  EXPECT_THAT(RunSubject("Namespace.*"), Ends(0, "in a namespace of its own"));
}

TEST(OtherAllocator, FreesByItsOwnFunctionsAndServesDeepBoundLibraries) {
  for (const auto& [name, version] :
       {std::pair{"jemalloc", "2"}, {"tcmalloc_minimal", "4"}, {"mimalloc", "2"}}) {
    const auto preload = With("LD_PRELOAD", std::string(LIBRARY " lib") + name + ".so." + version);
    EXPECT_THAT(RunSubject(std::string("DeepBind.*:OwnFree.") + name, preload),
                Ends(0, "5 tests checked"));
  }
}

TEST(ExitInATest, NeverPasses) {
  const ProcessResult result = RunSubject("Exit.Zero");
  EXPECT_THAT(result, Ends(1, "exit(0) during Exit.Zero"));
  EXPECT_THAT(result, Ends(1, "the handlers ran"));
  EXPECT_THAT(RunSubject("Exit.ZeroOnAThread"), Ends(1, "exit(0) during"));
  EXPECT_THAT(RunSubject("Exit.Five"), Ends(5, "exit(5) during"));
  EXPECT_THAT(RunSubject("Exit.Quickly"), Ends(1, "quick_exit during Exit.Quickly"));
  EXPECT_THAT(RunSubject("ExitingSuite.*"), Ends(1, "exit(0) during ExitingSuite (suite)"));
}

TEST(ExitInATest, IsLeftAloneInAChildAndWhenCheckingIsOff) {
  EXPECT_THAT(RunSubject("Exit.InAChild"), Ends(0, "1 test checked"));
  EXPECT_THAT(RunSubject("Exit.Zero", With("LEAKGATE_ENABLED", "0")), Ends(0, "checking is off"));
}

TEST(AddressSpace, HalfAGibibyteIsEnough) {
  EXPECT_THAT(RunAfter("ulimit -v 524288"), Ends(1, "2 tests checked, 1 leaking"));
}

TEST(AddressSpace, TooLittleIsNamed) {
  EXPECT_THAT(RunSubject("Limit.NoAddressSpace"), Ends(1, "ulimit -v"));
  EXPECT_THAT(RunAfter("ulimit -v 24576"), Ends(2, "ulimit -v"));
}

TEST(Descriptors, NoneFreeIsNamed) {
  EXPECT_THAT(RunSubject("Limit.NoDescriptor"), Ends(1, "file descriptor free"));
}

TEST(Reports, AFailedWriteFailsTheRun) {
  const support::TemporaryFolder folder;
  EXPECT_THAT(RunSubject("Limit.NoRoomInFiles", With("LEAKGATE_OUTPUT", folder.path())),
              Ends(1, "File too large"));
}

TEST(Reports, AFolderThatTakesNoFilesIsNamed) {
  // Unlike a folder without write permission, this one refuses root too.
  EXPECT_THAT(RunSubject("Plain.Clean", With("LEAKGATE_OUTPUT", "/proc/self")),
              Ends(2, "/proc/self"));
}

TEST(Proc, ItsAbsenceIsNamed) {
  const std::string hide = "mount -t tmpfs none /proc";
  if (RunProcess({"unshare", "-rm", "sh", "-c", hide}).status != 0) {
    GTEST_SKIP() << "This system allows no private mounts.";
  }
  EXPECT_THAT(RunAfter(hide, {"unshare", "-rm"}), Ends(2, "/proc is not readable"));
}

}  // namespace
}  // namespace leakgate::transparency
