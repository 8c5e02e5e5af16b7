#include "model/stacks/frame_role.hpp"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

#include "support/findings.hpp"

namespace leakgate::model {
namespace {

using support::HookFrame;
using support::InModule;
using support::JavaFrame;
using support::MakeFrame;

TEST(FrameRole, KnowsOtherPeoplesCode) {
  const std::vector<std::pair<Frame, FrameRole>> cases = {
      {HookFrame("pthread_create"), FrameRole::kAllocator},
      {MakeFrame("operator new(unsigned long)"), FrameRole::kAllocator},
      {MakeFrame("tc_malloc"), FrameRole::kAllocator},
      {InModule("", "/usr/lib/libjemalloc.so.2"), FrameRole::kAllocator},
      {InModule("", "/system/lib64/libc_malloc_debug.so"), FrameRole::kAllocator},
      {InModule("malloc_common", ""), FrameRole::kAllocator},
      {InModule("", "/lib/libc-2.31.so"), FrameRole::kStandardLibrary},
      {InModule("", "/usr/lib/libc.a(shr.o)"), FrameRole::kStandardLibrary},
      {MakeFrame("int* std::__1::__libcpp_allocate<int>()"), FrameRole::kStandardLibrary},
      {MakeFrame("allocate", "/usr/include/c++/12/bits/new_allocator.h"),
       FrameRole::kStandardLibrary},
      {MakeFrame("asprintf", "/usr/include/x86_64-linux-gnu/bits/stdio2.h"),
       FrameRole::kStandardLibrary},
      {MakeFrame("testing::internal::FunctionMocker<int ()>::Invoke()"), FrameRole::kFramework},
      {MakeFrame("Perform", "/deps/gmock/gmock-actions.h"), FrameRole::kFramework},
      {InModule("", "/lib64/ld-linux-x86-64.so.2"), FrameRole::kLoader},
      {InModule("", "/usr/lib/jvm/default/lib/libzip.so"), FrameRole::kJvm},
      {MakeFrame("JNIEnv_::NewGlobalRef(_jobject*)"), FrameRole::kJvm},
      {JavaFrame("java.lang.Thread.run"), FrameRole::kJvm}};
  for (const auto& [frame, role] : cases)
    EXPECT_EQ(RoleOf(frame), role) << frame.function << frame.module;
}

TEST(FrameRole, LeavesLookAlikesToTheUser) {
  for (const Frame& frame :
       {MakeFrame("xmalloc"), MakeFrame("Pool::operator new(unsigned long)"),
        MakeFrame("tc_connect"), MakeFrame("std::vector<int> Load<int>()"),
        MakeFrame("testing::MakeFake()", "/src/fake.cpp"),
        MakeFrame("testing::Mock_Works_Test::TestBody()"),
        MakeFrame("Helper()", "/src/gmock-actions_test.cc"), InModule("", "/usr/lib/libzip.so.4"),
        InModule("", "/build/libc_test"), InModule("", "/lib/libcrypto.so.3"),
        JavaFrame("Harness.dropHandles")}) {
    EXPECT_EQ(RoleOf(frame), FrameRole::kUser) << frame.function << frame.module;
  }
}

TEST(FrameRole, FollowsAnEditOfOneStacksFrame) {
  SharedFrame frame = MakeFrame("Parse()");
  ASSERT_EQ(RoleOf(frame), FrameRole::kUser);
  frame.Edit().function = "malloc";
  EXPECT_EQ(RoleOf(frame), FrameRole::kAllocator);

  const SharedFrame other = frame;
  frame.Edit().function = "std::stoi()";
  EXPECT_EQ(RoleOf(frame), FrameRole::kStandardLibrary);
  EXPECT_EQ(RoleOf(other), FrameRole::kAllocator);
}

}  // namespace
}  // namespace leakgate::model
