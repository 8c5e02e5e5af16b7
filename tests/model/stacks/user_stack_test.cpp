#include "model/stacks/user_stack.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/findings.hpp"

namespace leakgate::model {
namespace {

using Names = std::vector<std::string>;
using support::HookFrame;
using support::InModule;
using support::MakeFrame;
using support::TestStack;

Names Functions(const Stack& frames) {
  Names names;
  for (const Frame& frame : frames) names.push_back(frame.function);
  return names;
}

TEST(UserStack, RunsFromTheUsersCallToTheTestBody) {
  Stack frames = TestStack({"Copy()", "Visit()", "A_B_Test::TestBody()"});
  frames.insert(frames.begin() + 2, MakeFrame("std::function<void ()>::operator()() const"));
  frames.insert(frames.begin() + 1, InModule("__GI___strdup", "/lib/libc.so.6"));
  EXPECT_EQ(Functions(UserFrames(frames)), (Names{"Copy()", "Visit()", "A_B_Test::TestBody()"}));
  EXPECT_EQ(EntryName(frames), "strdup");
  EXPECT_EQ(UserLocation(frames), frames[2].operator->());
}

TEST(UserStack, PointsPastAnInstalledHeader) {
  Stack frames = TestStack({"boost::Make()", "Load()"});
  frames[1].Edit().file = "/usr/include/boost/make.hpp";
  EXPECT_EQ(UserLocation(frames), frames[2].operator->());
}

TEST(UserStack, ShowsTheLibraryWhenTheUserHasNoFrame) {
  const Stack frames = {HookFrame(), InModule("getaddrinfo", "/lib/libc.so.6"),
                        HookFrame("StartThread"), InModule("start_thread", "/lib/libc.so.6")};
  EXPECT_EQ(Functions(UserFrames(frames)), (Names{"getaddrinfo", "start_thread"}));
  EXPECT_EQ(EntryName(frames), "malloc");
  EXPECT_EQ(UserLocation(frames), nullptr);
  EXPECT_EQ(Functions(UserFrames({HookFrame()})), Names{"malloc"});
  EXPECT_TRUE(UserFrames({}).empty());
}

}  // namespace
}  // namespace leakgate::model
