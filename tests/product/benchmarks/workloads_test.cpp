// Leak-free GoogleTest workloads for measuring a leak checker's overhead.
// Each suite isolates one cost. Select one with --gtest_filter='Churn.*'.
// The file has no main and names no checker, so every tool runs the same code.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

// Stops the optimiser from removing an allocation or turning a call into a jump.
void Use(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

[[gnu::noinline]] void Churn(int pairs) {
  std::array<void*, 64> window{};
  for (int i = 0; i < pairs; ++i) {
    void*& slot = window[static_cast<std::size_t>(i) % window.size()];
    std::free(slot);
    slot = std::malloc(16 + static_cast<std::size_t>(i % 15) * 16);
    Use(slot);
  }
  for (void* block : window) std::free(block);
}

[[gnu::noinline]] void ChurnAtDepth(int depth, int pairs) {
  depth == 0 ? Churn(pairs) : ChurnAtDepth(depth - 1, pairs);
  Use(&depth);
}

// The hook alone: 20 million malloc/free pairs from one stack about 20 frames deep.
TEST(Churn, OneStack) { ChurnAtDepth(8, 20'000'000); }

// The same pairs split between two threads: shows contention.
TEST(Threads, TwoChurning) {
  std::thread other(ChurnAtDepth, 8, 10'000'000);
  ChurnAtDepth(8, 10'000'000);
  other.join();
}

struct Node {
  std::string text;
  std::vector<std::unique_ptr<Node>> items;
  std::map<std::string, std::unique_ptr<Node>> fields;
};

std::unique_ptr<Node> Parse(std::minstd_rand& random, int depth);

[[gnu::noinline]] void ParseList(Node& node, std::minstd_rand& random, int depth) {
  for (auto n = 1 + random() % 4; n > 0; --n) node.items.push_back(Parse(random, depth - 1));
}

[[gnu::noinline]] void ParseObject(Node& node, std::minstd_rand& random, int depth) {
  for (auto n = 1 + random() % 4; n > 0; --n) {
    node.fields["a-rather-long-field-name-" + std::to_string(random() % 1000)] =
        Parse(random, depth - 1);
  }
}

[[gnu::noinline]] std::unique_ptr<Node> Parse(std::minstd_rand& random, int depth) {
  auto node = std::make_unique<Node>();
  switch (depth == 0 ? 0 : random() % 5) {
    case 0:
      node->text.assign(8 + random() % 60, 'x');
      break;
    case 1:
    case 2:
      ParseList(*node, random, depth);
      break;
    default:
      ParseObject(*node, random, depth);
  }
  return node;
}

// Recursive descent: thousands of distinct stacks, and the next is rarely the last.
TEST(Parser, ManyStacks) {
  std::minstd_rand random(1);
  for (int document = 0; document < 4000; ++document) Use(Parse(random, 9).get());
}

// Five million blocks alive at once: shows the memory spent on each record.
TEST(BigHeap, FiveMillionLiveBlocks) {
  std::vector<std::unique_ptr<std::array<char, 40>>> blocks(5'000'000);
  for (auto& block : blocks) block = std::make_unique<std::array<char, 40>>();
  Use(blocks.data());
}

// The worst case for fresh addresses: in a churned heap, one block survives in every page or so.
TEST(Survivors, Scattered) {
  std::minstd_rand random(1);
  std::vector<void*> survivors;
  for (int i = 0; i < 10'000'000; ++i) {
    // Each size has its turn, so that the gaps which one leaves must serve the next.
    void* block =
        std::malloc(16 + static_cast<std::size_t>(i / 500'000 * 7 % 20) * 16 + random() % 16);
    Use(block);
    random() % 25 == 0 ? survivors.push_back(block) : std::free(block);
  }
  for (void* block : survivors) std::free(block);
}

struct Store {
  virtual ~Store() = default;
  virtual std::string Get(const std::string& key) = 0;
};

struct MockStore : Store {
  MOCK_METHOD(std::string, Get, (const std::string&), (override));
};

void UseMock(int seed) {
  MockStore store;
  const std::string key = "a-key-too-long-for-the-inline-buffer-" + std::to_string(seed);
  EXPECT_CALL(store, Get(key)).Times(20).WillRepeatedly(testing::Return(key));
  for (int call = 0; call < 20; ++call) EXPECT_EQ(store.Get(key), key);
}

// An ordinary suite of 2,000 small tests: shows the fixed cost of each check.
class SmallTests : public testing::TestWithParam<int> {};
TEST_P(SmallTests, UsesMock) { UseMock(GetParam()); }
INSTANTIATE_TEST_SUITE_P(, SmallTests, testing::Range(0, 2000));

// 200 small tests beside a long-lived heap of a million blocks. Every tenth test adds a
// reachable entry to it, so a checker must decide about a survivor: shows the cost of a scan.
class WarmHeap : public testing::TestWithParam<int> {
 protected:
  static void SetUpTestSuite() {
    cache_ = new std::map<int, std::string>;
    for (int key = 0; key < 500'000; ++key) (*cache_)[key].assign(40, 'x');
  }
  static void TearDownTestSuite() { delete cache_; }
  static inline std::map<int, std::string>* cache_ = nullptr;
};
TEST_P(WarmHeap, SometimesCaches) {
  UseMock(GetParam());
  if (GetParam() % 10 == 0) (*cache_)[1'000'000 + GetParam()].assign(40, 'y');
}
INSTANTIATE_TEST_SUITE_P(, WarmHeap, testing::Range(0, 200));

}  // namespace
