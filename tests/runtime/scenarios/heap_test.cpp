// The bounds on the heap's memory, altered pages, and other allocators' own functions.
#include <string>

#include "support/subject.hpp"

namespace leakgate::scenarios {
namespace {

Variables WithAllocator(const std::string& name) {
  return {{"LD_PRELOAD", LIBRARY " lib" + name + ".so"}};
}

std::size_t PeakOfRandomProgram(int seed, const std::string& enabled) {
  const support::ProcessResult result =
      RunOne("heap_bounds", "Random.*",
             {{"GTEST_RANDOM_SEED", std::to_string(seed)}, {"LEAKGATE_ENABLED", enabled}});
  EXPECT_TRUE(Shows(result, 0, {"Peak: "}));
  return std::stoul(result.out.substr(result.out.find("Peak: ") + 6));
}

// The bound that docs/how-it-works.md states. To try other programs, pass --gtest_random_seed.
TEST(HeapBound, HoldsForRandomPrograms) {
  const int first = GTEST_FLAG_GET(random_seed) + 1;
  for (int seed = first; seed < first + 4; ++seed) {
    EXPECT_LT(PeakOfRandomProgram(seed, "1"), 2 * PeakOfRandomProgram(seed, "0") + (100 << 20))
        << "seed " << seed;
  }
}

TEST(HeapBound, HoldsForOrdinaryPatterns) {
  for (const std::string test :
       {"Flat.InALoop*", "Flat.Where*", "Flat.WithMany*", "LaterLimit.*"}) {
    EXPECT_TRUE(Shows(RunOne("heap_bounds", test), 0, {"1 test checked"}));
  }
}

TEST(HeapBound, HoldsForRecursionAndKeepsTheLeaksStack) {
  for (const std::string test : {"Alone", "OnTwoThreads"}) {
    const support::ProcessResult result = RunOne("heap_bounds", "Recursion." + test);
    EXPECT_TRUE(Shows(result, 1, {"Leaked 77 bytes in 1 block", "LoseBlock", test}));
    EXPECT_EQ(Occurrences(result.out, "VmHWM"), 0U) << result;
  }
}

TEST(AlteredPages, AreRestoredUnderEachAllocator) {
  EXPECT_TRUE(Shows(RunOne("heap_bounds", "AlteredPages.*"), 0, {"4 tests checked"}));
  EXPECT_TRUE(Shows(RunOne("heap_bounds", "AlteredPages.*", WithAllocator("jemalloc")), 0,
                    {"4 tests checked"}));
}

TEST(FreshAddresses, OutlastTrimmingAndUnmapping) {
  EXPECT_TRUE(
      Shows(RunOne("heap_bounds", "Reuse.*:Unmapped.*"), 1, {"3 tests checked, 3 leaking"}));
  // Under a limit, glibc serves the blocks and the quarantine holds them.
  EXPECT_TRUE(Shows(Execute({"sh", "-c", R"(ulimit -v 1048576 && exec "$0" --gtest_filter=Reuse.*)",
                             Subject("heap_bounds")}),
                    1, {"2 tests checked, 2 leaking"}));
}

TEST(AllocatorInterfaces, HoldFreeAndLeakLikeMalloc) {
  for (const std::string name : {"jemalloc", "tcmalloc", "mimalloc"}) {
    EXPECT_TRUE(
        Shows(RunOne("allocator_interfaces", name + ".*", WithAllocator(name)), 1,
              {"Leaked 77 bytes in 1 block", name + ".Leaks", " 1 FAILED TEST", "1 leaking"}));
  }
}

}  // namespace
}  // namespace leakgate::scenarios
