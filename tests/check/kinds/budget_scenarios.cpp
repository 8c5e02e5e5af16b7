#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <leakgate/gtest.hpp>
#include <stdexcept>
#include <thread>
#include <vector>

namespace {

std::vector<char> MakeBuffer(std::size_t size) { return std::vector<char>(size); }
void UseScratch(std::size_t size) { const std::vector<char> scratch(size); }

void ResizeOnce() {
  void* small = std::malloc(1000);
  void* large = std::realloc(small, 3000);
  std::free(large != nullptr ? large : small);
}

TEST(BudgetFails, Allocation) { EXPECT_NO_ALLOCATIONS(UseScratch(100); UseScratch(100)); }

TEST(BudgetFails, EmptyBlock) { EXPECT_NO_ALLOCATIONS(::operator delete(::operator new(0))); }

TEST(BudgetFails, PeakByOneByte) {
  EXPECT_PEAK_BYTES_LE(2999, const auto kept = MakeBuffer(2000); UseScratch(1000));
}

TEST(BudgetFails, PeakNamesOnlyItsOwnStacks) {
  EXPECT_PEAK_BYTES_LE(1000, UseScratch(500); MakeBuffer(2000));
}

TEST(BudgetFails, FreeingOlderBlocksEarnsNothing) {
  std::vector<char> older = MakeBuffer(5000);
  EXPECT_PEAK_BYTES_LE(1000, older = std::vector<char>(); UseScratch(2000));
}

TEST(BudgetFails, OuterOfTwo) { EXPECT_NO_ALLOCATIONS(EXPECT_PEAK_BYTES_LE(100, UseScratch(100))); }

TEST(BudgetFails, AssertNoAllocations) {
  ASSERT_NO_ALLOCATIONS(UseScratch(100)) << "streamed";
  ADD_FAILURE() << "went on";
}

TEST(BudgetFails, AssertPeak) {
  ASSERT_PEAK_BYTES_LE(99, UseScratch(100)) << "streamed";
  ADD_FAILURE() << "went on";
}

TEST(BudgetFails, AssertNoLeaks) {
  ASSERT_NO_LEAKS(static_cast<void>(new std::vector<char>(100))) << "streamed";
  ADD_FAILURE() << "went on";
}

TEST(BudgetPasses, WithinCapacity) {
  std::vector<int> numbers;
  numbers.reserve(1);
  ASSERT_NO_ALLOCATIONS(numbers.push_back(1); EXPECT_EQ(numbers.size(), 1U));
}

TEST(BudgetPasses, OnlyFrees) {
  std::vector<char> older = MakeBuffer(100);
  EXPECT_NO_ALLOCATIONS(older = std::vector<char>());
}

TEST(BudgetPasses, PeakExactly) {
  ASSERT_PEAK_BYTES_LE(3000, const auto kept = MakeBuffer(2000); UseScratch(1000));
}

TEST(BudgetPasses, PeakIsNotTheSum) {
  EXPECT_PEAK_BYTES_LE(1000, for (int index = 0; index < 10; ++index) UseScratch(1000));
}

TEST(BudgetPasses, ReallocCountsTheNewSize) { EXPECT_PEAK_BYTES_LE(3000, ResizeOnce()); }

TEST(BudgetPasses, AnotherThreadAllocates) {
  std::atomic<bool> go{false};
  std::thread other([&go] {
    while (!go) std::this_thread::yield();
    UseScratch(1000);
  });
  EXPECT_NO_ALLOCATIONS(go = true; other.join());
}

void ThrowOutOfABudget() { EXPECT_NO_ALLOCATIONS(throw std::runtime_error("thrown")); }

TEST(BudgetPasses, AfterAnException) {
  EXPECT_THROW(ThrowOutOfABudget(), std::runtime_error);
  EXPECT_NO_ALLOCATIONS();
}

TEST(BudgetPasses, NoLeaks) { ASSERT_NO_LEAKS(UseScratch(100)); }

TEST(Totals, Empty) {}

TEST(Totals, ThreeBlocks) {
  const auto kept = MakeBuffer(50000);
  UseScratch(30000);
  std::thread(UseScratch, 20000).join();
}

}  // namespace
