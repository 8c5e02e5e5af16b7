#include "model/stacks/fingerprint.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/findings.hpp"

namespace leakgate::model {
namespace {

using Names = std::vector<std::string>;
using support::HookFrame;
using support::InModule;
using support::JavaFrame;
using support::MakeFrame;
using support::TestStack;

TEST(Cause, IsEachFunctionBelowTheTest) {
  const std::string body = "A_B_Test::TestBody()";
  const Stack deep = TestStack({"a()", "b()", "c()", "d()", body});
  EXPECT_EQ(CauseFrames(deep), (Names{"a", "b", "c", "d"}));
  EXPECT_EQ(ShortCause(deep), (Names{"a", "b", "c"}));
  EXPECT_EQ(CauseFrames(TestStack({"a()", "b()", "a()", "b()", body})), (Names{"a", "b"}));
  EXPECT_EQ(CauseFrames(TestStack({"a()", body + "::$_0::operator()() const", body})), Names{"a"});
  EXPECT_EQ(CauseFrames(TestStack({body})), Names{"A_B_Test::TestBody"});
  EXPECT_EQ(CauseFrames(TestStack({"Fixture::SetUp()"})), Names{"Fixture::SetUp"});
  EXPECT_EQ(CauseFrames(TestStack({"Server::SetUp()", "Start()", body})),
            (Names{"Server::SetUp", "Start"}));
}

TEST(Cause, SurvivesATailCallFromTheTest) {
  for (const char* caller : {"A_B_Test::TestBody()", "Fixture::SetUp()", "A_B_Test::A_B_Test()"}) {
    EXPECT_EQ(CauseFrames(TestStack({"a()", caller})), CauseFrames(TestStack({"a()"}))) << caller;
  }
}

TEST(Cause, LeavesOutTheJUnitMethodAndLambdaNumbers) {
  const Stack frames = {HookFrame(),
                        MakeFrame("Java_Codec_open"),
                        JavaFrame("Codec.lambda$open$12"),
                        JavaFrame("CodecTest.opens"),
                        JavaFrame("java.lang.reflect.Method.invoke"),
                        JavaFrame("org.junit.platform.commons.util.ReflectionUtils.invokeMethod")};
  EXPECT_EQ(CauseFrames(frames), (Names{"Java_Codec_open", "Codec.lambda$open$"}));
}

TEST(Cause, HasTheTestIfThatCalledALibrary) {
  Stack frames = TestStack({"g_malloc", "A_B_Test::TestBody()"});
  frames[1].Edit().file = "/src/third_party/glib/gmem.c";
  EXPECT_EQ(CauseFrames(frames), (Names{"g_malloc", "A_B_Test::TestBody"}));
  frames[1].Edit().module = "/usr/lib/libglib-2.0.so.0";
  EXPECT_EQ(CauseFrames(frames), Names{"A_B_Test::TestBody"});

  EXPECT_EQ(
      CauseFrames({HookFrame(), MakeFrame("Java_org_db_Options_create"),
                   JavaFrame("org.db.Options.<init>"), JavaFrame("com.shop.CartTest.adds"),
                   JavaFrame("org.junit.runners.ParentRunner.run")}),
      (Names{"Java_org_db_Options_create", "org.db.Options.<init>", "com.shop.CartTest.adds"}));
}

TEST(Cause, TellsStrippedFunctionsApartByOffset) {
  Frame frame = InModule("", "/any/folder/libcodec.so");
  frame.offset = 0x1a2b;
  EXPECT_EQ(CauseFrames({HookFrame(), frame}), Names{"libcodec.so+0x1a2b"});
}

TEST(Fingerprint, DependsOnKindAndFrames) {
  EXPECT_NE(FingerprintOfCause(Kind::kLost, {"a"}), FingerprintOfCause(Kind::kFd, {"a"}));
  EXPECT_NE(FingerprintOfCause(Kind::kLost, {"a", "b"}), FingerprintOfCause(Kind::kLost, {"ab"}));
}

}  // namespace
}  // namespace leakgate::model
