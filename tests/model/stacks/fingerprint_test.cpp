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

TEST(Cause, IsUpToThreeFramesBelowTheTest) {
  const std::string body = "A_B_Test::TestBody()";
  EXPECT_EQ(CauseFrames(TestStack({"a()", "b()", "c()", "d()", body})), (Names{"a", "b", "c"}));
  EXPECT_EQ(CauseFrames(TestStack({"a()", "a()", "a()", "b()", body})), (Names{"a", "b"}));
  EXPECT_EQ(CauseFrames(TestStack({"a()", body + "::$_0::operator()() const", "Visit()", body})),
            Names{"a"});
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
