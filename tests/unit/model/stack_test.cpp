#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "model/stacks/fingerprint.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/function_name.hpp"
#include "support/findings.hpp"

namespace leakgate::model {
namespace {

using Names = std::vector<std::string>;
using support::HookFrame;
using support::MakeFrame;
using support::TestStack;

Frame InModule(const std::string& function, const std::string& module) {
  return MakeFrame(function, "", 0, module);
}

Frame JavaFrame(const std::string& method) {
  Frame frame = InModule(method, "");
  frame.language = Language::kJava;
  return frame;
}

Names Functions(const Stack& frames) {
  Names names;
  for (const Frame& frame : frames) names.push_back(frame.function);
  return names;
}

TEST(BareName, IsTheSameForEverySpelling) {
  const std::vector<std::pair<std::string, Names>> spellings = {
      {"ns::Box::Put",
       {"ns::Box::Put", "void ns::Box<int>::Put<char>(char) const [clone .cold]",
        "std::map<int, long> const& ns::Box<(Mode)1>::Put[abi:cxx11]<void (*)(int)>(int) &&",
        "non-virtual thunk to ns::(anonymous namespace)::Box::Put()",
        "decltype (({parm#1}->size)()) ns::Box<((1)>(2))>::Put<Item>(Item*)"}},
      {"Run::{lambda}",
       {"Run()::{lambda(int)#2}::operator()(int) const", "Run()::$_0::operator()(int) const",
        "Run() const::'lambda0'(int)::operator()(int) const", "Run()::{lambda()#1}::_FUN()",
        "auto Run()::{lambda(auto:1)#1}::operator()<int>(int) const", "Run()::$_3::__invoke()"}},
      {"copy", {"copy.constprop.0.isra.0", "copy.cold", "copy.llvm.123", "copy@@LIB_1", ".copy"}},
      {"Make", {"char* (anonymous namespace)::Make<char>()", "unsigned long Make<int>()"}},
      {"operator<<", {"std::ostream& operator<< <int>(std::ostream&, Box<int> const&)"}},
      {"Box::operator<", {"Box<int>::operator<(Box<int> const&) const"}},
      {"Box::operator()", {"Box::operator()(int)"}},
      {"Box::operator new[]", {"Box::operator new[](unsigned long)"}},
      {"Box::~Box", {"Box<int>::~Box()"}},
      {"std::vector::push_back", {"std::__1::vector<int>::push_back[abi:v15](int&&)"}}};
  for (const auto& [bare, names] : spellings) {
    for (const std::string& name : names) EXPECT_EQ(BareName(name), bare) << name;
  }
}

TEST(ReadableName, DropsWhatNobodyWrote) {
  const std::string text =
      "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";
  EXPECT_EQ(ReadableName("(anonymous namespace)::Encrypt[abi:cxx11](" + text + " const&)"),
            "Encrypt(std::string const&)");
  EXPECT_EQ(ReadableName("Sum(std::map<" + text + ", int, std::less<" + text +
                         " >, std::allocator<std::pair<" + text + " const, int> > >&)"),
            "Sum(std::map<std::string, int>&)");
  EXPECT_EQ(ReadableName("Fill(int, std::allocator<int>)"), "Fill(int, std::allocator<int>)");
}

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
