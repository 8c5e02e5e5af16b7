// Code and settings that were written for LeakSanitizer.
#include <gtest/gtest.h>

#include <string>

#include "support/subject.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::scenarios {
namespace {

TEST(Lsan, ChecksKeepTheirMeaning) {
  const std::string leak = "Leaked 77 bytes in 1 block";
  EXPECT_TRUE(Shows(RunOne("sanitized", "Check.Recovers"), 0, {"0 leaking", leak, "Hide"}));
  EXPECT_TRUE(Shows(RunOne("sanitized", "Check.Leaves*"), 1, {"1 leaking"}));
  EXPECT_TRUE(Shows(RunOne("sanitized", "Check.Ends*"), 23, {leak}));
  EXPECT_TRUE(Shows(RunOne("sanitized", "Check.Counts*"), 1, {"1 leaking"}));
}

TEST(Lsan, SwitchTurnsCheckingOffUnlessOverruled) {
  Variables variables{{"TURN_OFF", "1"}};
  EXPECT_TRUE(Shows(RunOne("sanitized", "Plain.*", variables), 0, {"checking is off"}));
  variables["LEAKGATE_ENABLED"] = "1";
  EXPECT_TRUE(Shows(RunOne("sanitized", "Plain.*", variables), 1, {"1 leaking"}));
}

TEST(Lsan, OptionsNameSuppressions) {
  const support::TemporaryFolder folder;
  const std::string plain = folder.Write("rules", "leak:^__interceptor_malloc$\n");
  const std::string odd = folder.Write("a=b: c", "leak:Hide\n");
  for (const std::string& options : {"verbosity=0:suppressions=" + plain + ",print_suppressions=0",
                                     "suppressions=gone suppressions='" + odd + "' exitcode=9"}) {
    EXPECT_TRUE(Shows(RunOne("sanitized", "Plain.*", {{"LSAN_OPTIONS", options}}), 0));
  }
  EXPECT_TRUE(Shows(RunOne("sanitized", "Plain.*", {{"LSAN_OPTIONS", "suppressions=gone"}}), 1,
                    {"1 leaking", "suppressions gone"}));
}

TEST(Lsan, HearsOurAnnotations) {
  const auto run = [](const std::string& test) {
    return Execute({"setarch", "-R", Subject("sanitized_with_address"), "--gtest_filter=" + test},
                   {{"LEAKGATE_ENABLED", "0"}});
  };
  EXPECT_TRUE(Shows(run("Annotated.*"), 0, {"OK ] Annotated."}));
  EXPECT_TRUE(Shows(run("Plain.*"), 1, {"LeakSanitizer: detected memory leaks"}));
}

}  // namespace
}  // namespace leakgate::scenarios
