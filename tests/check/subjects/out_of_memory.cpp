// Statements for oom_statement_test.cpp. Those of the suite Clean must pass.
#include <malloc.h>

#include <cerrno>
#include <cstdlib>
#include <leakgate/gtest.hpp>
#include <map>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "product/conformance/expect.hpp"

namespace {

int failures = 0;

void CountAndFree(void* block) {
  if (block == nullptr && errno == ENOMEM) ++failures;
  std::free(block);
  errno = 0;
}

void CallEveryFunction() {
  CountAndFree(std::malloc(8));
  CountAndFree(std::malloc(1 << 20));
  CountAndFree(std::calloc(1, 8));
  CountAndFree(std::aligned_alloc(64, 64));
  CountAndFree(memalign(64, 8));
  CountAndFree(valloc(8));
  CountAndFree(pvalloc(8));
  CountAndFree(strdup("text"));
  CountAndFree(reallocarray(nullptr, 2, 8));
  void* block = nullptr;
  errno = posix_memalign(&block, 64, 8);
  void* moved = std::realloc(block, 100);
  if (block == nullptr && moved != nullptr) ++failures;
  if (moved == nullptr) std::free(block);
  CountAndFree(moved);
}

TEST(Clean, EveryFunctionFailsOnce) {
  int runs = 0;
  EXPECT_NO_LEAKS_ON_OOM(++runs; CallEveryFunction());
  EXPECT_EQ(failures, 11);
  EXPECT_EQ(runs, 12);
}

TEST(Clean, NewThrowsOrGivesNull) {
  struct alignas(64) Aligned {};
  int completed = 0;
  int nulls = 0;
  EXPECT_NO_LEAKS_ON_OOM({
    delete new int;
    delete[] new int[2];
    delete new Aligned;
    const std::unique_ptr<int> maybe(new (std::nothrow) int);
    nulls += maybe == nullptr ? 1 : 0;
    ++completed;
  });
  EXPECT_EQ(completed, 2);
  EXPECT_EQ(nulls, 1);
}

TEST(Clean, TheNewHandlerGetsItsTurn) {
  static int calls = 0;
  std::set_new_handler([] { ++calls; });
  EXPECT_NO_LEAKS_ON_OOM(delete new int);
  std::set_new_handler(nullptr);
  EXPECT_EQ(calls, 1);
}

TEST(Clean, AssertionsWorkInside) {
  int runs = 0;
  EXPECT_NO_LEAKS_ON_OOM({
    ++runs;
    SCOPED_TRACE("a message that is too long to fit in a short string");
    EXPECT_EQ(runs, runs + 0) << runs;
    std::free(std::malloc(1));
  });
  EXPECT_EQ(runs, 2);
}

TEST(Clean, ContainersAndACacheAndAThread) {
  ASSERT_NO_LEAKS_ON_OOM({
    static const auto* cache = new std::string(100, 'x');
    std::map<int, std::string> table;
    for (int key = 0; key < 5; ++key) table[key] = *cache;
    std::thread([] { Use(std::make_unique<int>().get()); }).join();
  });
}

void Translate() {
  try {
    Use(std::make_unique<int>().get());
  } catch (const std::bad_alloc&) {
    throw std::runtime_error("no memory");
  }
}

TEST(Clean, TheFailureMayBecomeAnotherException) {
  EXPECT_NO_LEAKS_ON_OOM(Translate());
  EXPECT_THROW(EXPECT_NO_LEAKS_ON_OOM(throw std::range_error("always")), std::range_error);
}

TEST(Loop, OfAMillion) {
  EXPECT_NO_LEAKS_ON_OOM(for (int index = 0; index < 1'000'000; ++index) std::free(std::malloc(8)));
}

struct Pair {
  Pair() : first(new int), second(std::make_unique<int>()), third(std::make_unique<int>()) {}
  Pair(const Pair&) = delete;
  Pair& operator=(const Pair&) = delete;
  ~Pair() { delete first; }

  int* first;
  std::unique_ptr<int> second;
  std::unique_ptr<int> third;
};

TEST(Leaks, InAConstructor) { EXPECT_NO_LEAKS_ON_OOM(Pair()); }

void Careless() {
  std::free(std::malloc(1));
  auto* number = static_cast<volatile int*>(std::malloc(sizeof(int)));
  *number = 1;
  std::free(const_cast<int*>(number));
}

TEST(Ends, ByAFault) { EXPECT_NO_LEAKS_ON_OOM(Careless()); }

// NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): the fault under test.
void Promise() noexcept { delete new int; }

TEST(Ends, ByTerminating) { EXPECT_NO_LEAKS_ON_OOM(Promise()); }

}  // namespace
