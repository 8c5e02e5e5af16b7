// Shows how leakgate's cost grows with the work. A suite's size is the variable of its name, in
// capitals.
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <forward_list>
#include <future>
#include <map>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

int WorkSize(const char* variable) {
  const char* size = std::getenv(variable);
  return size != nullptr ? std::stoi(size) : 1;
}

void Use(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

using Blocks = std::forward_list<std::array<char, 40>>;

TEST(Startup, Empty) {}

// The blocks outlive the test, so the check has to reach every one.
TEST(Blocks, StayReachable) {
  static Blocks blocks;
  blocks.resize(WorkSize("BLOCKS"));
  Use(&blocks);
}

class Tests : public testing::TestWithParam<int> {};
TEST_P(Tests, Allocate) {
  const Blocks blocks(200);
  Use(&blocks);
}
INSTANTIATE_TEST_SUITE_P(, Tests, testing::Range(0, WorkSize("TESTS")));

class LeakingTests : public testing::TestWithParam<int> {};
TEST_P(LeakingTests, OneInAHundred) {
  void* block = std::malloc(40);
  Use(block);
  if (GetParam() % 100 != 99) std::free(block);
}
INSTANTIATE_TEST_SUITE_P(, LeakingTests, testing::Range(0, WorkSize("LEAKINGTESTS")));

// The keys are scattered, so the new entry is no nearer to a root than any other.
class MapEntries : public testing::TestWithParam<int> {};
TEST_P(MapEntries, AddOne) {
  static std::map<unsigned, std::string> entries;
  entries[GetParam() * 2654435761U].assign(40, 'x');
}
INSTANTIATE_TEST_SUITE_P(, MapEntries, testing::Range(0, WorkSize("MAPENTRIES")));

// The threads outlive the test, and only their stacks hold their blocks.
class Threads : public testing::Test {
 protected:
  static void TearDownTestSuite() {
    finish_.set_value();
    for (std::thread& thread : threads_) thread.join();
  }
  static inline std::promise<void> finish_;
  static inline std::vector<std::thread> threads_;
};

TEST_F(Threads, HoldBlocks) {
  const std::shared_future<void> finished = finish_.get_future();
  for (int i = 0; i < WorkSize("THREADS"); ++i) {
    std::promise<void> ready;
    const std::future<void> is_ready = ready.get_future();
    threads_.emplace_back([finished, ready = std::move(ready)]() mutable {
      const Blocks blocks(20'000);
      Use(&blocks);
      ready.set_value();
      finished.wait();
    });
    is_ready.wait();
  }
}

// The sizes differ, so the compiler cannot merge the functions.
template <int kSite>
[[gnu::noinline]] void LeakFromSite() {
  Use(std::malloc(16 + kSite));
}

template <int... kSites>
void LeakFromEach(std::integer_sequence<int, kSites...> /*sites*/) {
  for (auto* leak : {&LeakFromSite<kSites>...}) leak();
}

TEST(LeakStacks, OneThousand) { LeakFromEach(std::make_integer_sequence<int, 1000>()); }

template <int kBit>
void DescendBy(int depth, int path);

[[gnu::noinline]] void Descend(int depth, int path) {
  depth == 0 ? Use(std::malloc(16))
             : (path % 2 == 0 ? DescendBy<0> : DescendBy<1>)(depth - 1, path / 2);
  Use(&depth);
}

template <int kBit>
[[gnu::noinline]] void DescendBy(int depth, int path) {
  const std::array<int, 1 + kBit> frame{};
  Descend(depth - 1, path);
  Use(&frame);
}

TEST(DeepLeakStacks, FortyFramesEach) {
  for (int path = 0; path < WorkSize("DEEPLEAKSTACKS"); ++path) Descend(40, path);
}

}  // namespace
