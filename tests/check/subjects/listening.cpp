// Each test of listener_test.cpp picks some of these cases by filter.
#include <gtest/gtest.h>
#include <pthread.h>

#include <cstdlib>
#include <cstring>
#include <leakgate/gtest.hpp>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// NOLINTBEGIN(misc-use-internal-linkage): suppression files name these by their symbols.
void* Take(std::size_t bytes) { return std::malloc(bytes); }
void* TakeHeader() { return Take(32); }
void* TakeBody() { return Take(5000); }
void* Recurse(int depth) { return depth == 0 ? Take(8) : Recurse(depth - 1); }
// NOLINTEND(misc-use-internal-linkage)

extern "C" const char* __lsan_default_suppressions() {  // NOLINT(bugprone-reserved-identifier)
  return std::getenv("BUILT_IN_RULE") != nullptr ? "leak:TakeBody\n" : "";
}

namespace {

bool IsSet(const char* variable) { return std::getenv(variable) != nullptr; }

const bool kLeakedBeforeMain = IsSet("LEAK_BEFORE_MAIN") && Take(77) != nullptr;

TEST(Plain, Clean) { std::free(Take(100)); }
TEST(Plain, Leaks) { Take(100); }
TEST(Plain, CleanAfterwards) { std::free(Take(100)); }

TEST(Sizes, SmallAndLarge) {
  Take(10);
  TakeBody();
}

TEST(Sizes, HeaderHoldsBody) { *static_cast<void**>(TakeHeader()) = TakeBody(); }
TEST(Sizes, Deep) { Recurse(20); }

TEST(Sizes, InsideTheStandardLibrary) {
  alignas(std::vector<int>) char never_destroyed[sizeof(std::vector<int>)];
  (new (never_destroyed) std::vector<int>)->push_back(1);  // The user's line.
}

class ManySizes : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(, ManySizes, testing::Range<std::size_t>(16, 816, 16));
TEST_P(ManySizes, Leak) { Take(GetParam()); }

TEST(Own, Threshold) {
  leakgate::SetThreshold(100);
  Take(100);
}

TEST(Own, OverThreshold) {
  leakgate::SetThreshold(99);
  Take(100);
}

TEST(Own, Skipped) {
  leakgate::SkipCheck("the vendor's library leaks");
  Take(100);
}

TEST(Early, Fails) {
  Take(100);
  FAIL() << "its own failure";
}

TEST(Early, Skips) {
  Take(100);
  GTEST_SKIP();
}

TEST(Statement, Leaks) {
  void* kept = nullptr;
  EXPECT_NO_LEAKS(kept = Take(10));
  EXPECT_NO_LEAKS(Take(20)) << "streamed";
  std::free(kept);
}

TEST(Statement, LeaksFatally) {
  ASSERT_NO_LEAKS(Take(20));
  std::abort();
}

TEST(Statement, Throws) {
  EXPECT_THROW(EXPECT_NO_LEAKS(throw std::runtime_error(std::string(50, 'x'))), std::runtime_error);
}

TEST(Threads, LeaksOnAWorker) {
  std::thread([] {
    pthread_setname_np(pthread_self(), "worker");
    Take(100);
  }).join();
}

void* handed_on = nullptr;
TEST(Later, Keeps) { handed_on = Take(123); }
TEST(Later, LeaksAndKeeps) {
  Take(100);
  handed_on = Take(321);
}
TEST(Later, Drops) { handed_on = nullptr; }

class LeakySuite : public testing::Test {
 protected:
  static void SetUpTestSuite() { Take(456); }
};
TEST_F(LeakySuite, Clean) { EXPECT_EQ(kLeakedBeforeMain, IsSet("LEAK_BEFORE_MAIN")); }

class LeakyEnvironment : public testing::Environment {
 public:
  void SetUp() override {
    ASSERT_FALSE(IsSet("FAIL_IN_ENVIRONMENT"));
    held_ = Take(11);
    if (IsSet("LEAK_IN_ENVIRONMENT")) Take(789);
  }

  void TearDown() override { std::free(std::exchange(held_, nullptr)); }

 private:
  void* held_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::AddGlobalTestEnvironment(new LeakyEnvironment);
  if (IsSet("THRESHOLD_IN_CODE")) {
    leakgate::Options options;
    options.threshold = 100;
    testing::UnitTest::GetInstance()->listeners().Append(new leakgate::Listener(options));
  } else {
    leakgate::Install(&argc, argv);
    for (int index = 1; index < argc; ++index) {
      if (std::strncmp(argv[index], "--leakgate", 10) == 0) return 99;
    }
  }
  if (IsSet("INSTALL_TWICE")) leakgate::Install(&argc, argv);
  return RUN_ALL_TESTS();
}
