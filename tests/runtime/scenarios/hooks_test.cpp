// The hooks beside other allocators and libraries, and on a small stack.
#include <gtest/gtest.h>

#include <string>

#include "support/subject.hpp"

namespace leakgate::scenarios {
namespace {

class OtherAllocator : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, OtherAllocator,
                         testing::Values("libjemalloc.so", "libtcmalloc.so", "libmimalloc.so"));

TEST_P(OtherAllocator, AfterUsWorks) {
  // That case holds the allocator to glibc's use of errno.
  EXPECT_TRUE(Shows(
      Execute({Subject("native_test"), "--gtest_filter=-*.AllocatorContract"},
              {{"LD_PRELOAD", LIBRARY " " + GetParam()}}),
      1, {"PASSED  ] 25 tests", "29 FAILED TESTS", "29 leaking, 1 skipped, 0 inconclusive."}));
}

TEST(Library, MayMapMemoryAndHandleForksBeforeTheFirstMalloc) {
  for (const std::string test : {"Early.Table", "Early.Fork"}) {
    EXPECT_TRUE(Shows(
        Execute({Subject("libraries"), "--gtest_filter=" + test}, AfterUs("libearly_library.so")),
        0, {"1 test checked"}));
  }
}

TEST(Library, ThatWrapsMallocIsCheckedAndSaidToHideDeepBoundOnes) {
  EXPECT_TRUE(Shows(Execute({Subject("libraries"), "--gtest_filter=Wrapping.*"},
                            AfterUs("libwrapping_library.so")),
                    1,
                    {"OK ] Wrapping.Keeps", "Leaked 55 bytes", "wraps malloc", "RTLD_DEEPBIND",
                     "2 tests checked, 1 leaking"}));
}

TEST(Hooks, FitOnTheSmallestStack) {
  EXPECT_TRUE(Shows(RunOne("awkward", "Stack.*"), 0, {"1 test checked"}));
}

}  // namespace
}  // namespace leakgate::scenarios
