// A program whose allocations leakgate cannot see is refused, until checking is turned off.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/subject.hpp"
#include "support/temporary_folder.hpp"

namespace leakgate::scenarios {
namespace {

using support::ProcessResult;

const Variables kOff{{"LEAKGATE_ENABLED", "0"}};
const std::string kOnlyClean = "--gtest_filter=Two.Clean";

void ExpectRefusalUntilTurnedOff(std::vector<std::string> command, const std::string& cause,
                                 Variables variables = {}) {
  command.push_back(kOnlyClean);
  const ProcessResult refused = Execute(command, variables);
  EXPECT_TRUE(Shows(refused, 2, {"cannot check for leaks", cause, "LEAKGATE_ENABLED=0"}));
  EXPECT_EQ(Occurrences(refused.out, "leakgate:"), 1U);
  EXPECT_EQ(Occurrences(refused.out, "RUN"), 0U);
  variables.insert(kOff.begin(), kOff.end());
  EXPECT_TRUE(Shows(Execute(command, variables), 0, {"checking is off", "PASSED  ] 1 test"}));
}

// This runtime predates the address randomisation of newer kernels.
TEST(Bypassed, ByThreadSanitizer) {
  ExpectRefusalUntilTurnedOff({"setarch", "-R", Subject("with_thread")}, "ThreadSanitizer");
}

// It starts only at its first call, which comes from leakgate.
TEST(Bypassed, ByMemorySanitizerStillStarts) {
  const support::TemporaryFolder folder;
  const std::string source = folder.Write("main.c", "int main(void) { return 7; }");
  const std::string program = source + ".out";
  ASSERT_TRUE(Shows(
      Execute({"clang", "-fsanitize=memory", source, "-Wl,--no-as-needed", LIBRARY, "-o", program}),
      0));
  EXPECT_TRUE(
      Shows(Execute({"setarch", "-R", program}, {{"LD_LIBRARY_PATH", SUBJECTS "/../../lib"}}), 7));
}

TEST(Bypassed, ByValgrind) {
  ExpectRefusalUntilTurnedOff(
      {"valgrind", "-q", "--leak-check=full", "--error-exitcode=9", Subject("hooked")}, "Valgrind");
}

TEST(Bypassed, ByStaticLinking) {
  ExpectRefusalUntilTurnedOff({Subject("linked_statically")}, "linked statically");
}

TEST(Bypassed, ByTheCLibraryComingFirst) {
  ExpectRefusalUntilTurnedOff({Subject("hooked")}, "libc.so.6", {{"LD_PRELOAD", "libc.so.6"}});
}

TEST(Bypassed, ByTheCLibrarysDebuggingAllocator) {
  ExpectRefusalUntilTurnedOff({Subject("hooked")}, "libc_malloc_debug.so.0, which is before",
                              {{"LD_PRELOAD", "libc_malloc_debug.so.0"}});
}

class Allocator : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, Allocator,
                         testing::Values("libjemalloc.so", "libtcmalloc.so", "libmimalloc.so"));

TEST_P(Allocator, BeforeUsIsRefused) {
  ExpectRefusalUntilTurnedOff({Subject("hooked")}, GetParam(), {{"LD_PRELOAD", GetParam()}});
}

TEST(Library, WithAnAllocatorInsideIsRefused) {
  ExpectRefusalUntilTurnedOff({Subject("hooked")}, "linked into it statically",
                              AfterUs("libembedding_library.so"));
}

}  // namespace
}  // namespace leakgate::scenarios
