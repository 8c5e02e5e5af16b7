// Ordinary, leak-free patterns on which a heap that delays reuse can take unbounded time or memory.
// Run one suite in each process.
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

void Use(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

void* Touched(std::size_t bytes, std::size_t written) {
  void* block = std::memset(std::malloc(bytes), 1, written);
  Use(block);
  return block;
}

void Churn(std::size_t bytes, std::size_t times, std::size_t written = 1) {
  for (; times != 0; --times) std::free(Touched(bytes, written));
}

TEST(PageBuffer, Loop) { Churn(4096, 8'000'000); }

TEST(ReserveOnce, LargeAndUnused) {
  for (int count = 0; count < 1000; ++count) {
    std::string text;
    text.reserve(16 << 20);
    text = "hello";
    Use(text.data());
  }
}

TEST(ReserveMany, MediumAndUnused) {
  for (int round = 0; round < 3; ++round) {
    std::vector<std::string> texts(10'000);
    for (std::string& text : texts) {
      text.reserve(64 << 10);
      text = "hello";
    }
    Use(texts.data());
  }
}

TEST(FiberStacks, OnlyTheTopIsTouched) {
  constexpr std::size_t kSize = 256 << 10;
  std::vector<void*> stacks(4000);
  for (void*& stack : stacks) {
    stack = std::aligned_alloc(4096, kSize);
    static_cast<char*>(stack)[kSize - 8] = 1;
    Use(stack);
  }
  for (void* stack : stacks) std::free(stack);
}

void Append(int rounds, std::size_t step, std::size_t steps) {
  for (; rounds != 0; --rounds) {
    void* items = nullptr;
    for (std::size_t size = step; size <= step * steps; size += step) {
      void* grown = std::realloc(items, size);
      if (grown == nullptr) std::abort();
      items = grown;
      std::memset(static_cast<char*>(items) + size - step, 1, step);
      Use(items);
    }
    std::free(items);
  }
}

TEST(ReallocAppend, OneElementAtATime) { Append(4000, sizeof(long), 1000); }
TEST(ReallocPages, OnePageAtATime) { Append(4, 4096, 50'000); }

TEST(ManyThreads, FewAllocationsEach) {
  std::vector<std::thread> threads(4000);
  pthread_barrier_t all;
  pthread_barrier_init(&all, nullptr, static_cast<unsigned>(threads.size()));
  for (std::thread& thread : threads) {
    thread = std::thread([&all] {
      for (std::size_t bytes = 16; bytes < 8000; bytes *= 2) Churn(bytes, 1);
      pthread_barrier_wait(&all);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

// Every allocation has a stack of its own. NOLINTNEXTLINE(misc-no-recursion)
[[gnu::noinline]] long Fibonacci(int n) {
  const std::string label(30, 'x');
  Use(label.data());
  return n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);
}
TEST(TreeRecursion, AllocatesInEveryCall) { EXPECT_GT(Fibonacci(34), 0); }

// As a WebAssembly runtime reserves.
TEST(Reservations, AllocatingBesideThem) {
  for (int count = 0; count < 100; ++count) {
    Use(mmap(nullptr, 8UL << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  }
  Churn(20'000, 20'000);
}

// No span empties, so no pages can move to fresh addresses.
TEST(BufferCache, ReplacesAtRandom) {
  std::minstd_rand random(1);
  std::vector<void*> buffers(1000);
  for (int count = 0; count < 30'000; ++count) {
    void*& buffer = buffers[random() % buffers.size()];
    const std::size_t size = 1 + random() % (128 << 10);
    std::free(buffer);
    buffer = Touched(size, size);
  }
  for (void* buffer : buffers) std::free(buffer);
}

std::size_t ChosenSize() {
  const char* size = std::getenv("BLOCK_SIZE");
  return size != nullptr ? std::stoul(size) : 1;
}

// Each allocates so many bytes in all, in at most two million blocks.
void ChurnChosenSize(std::size_t bytes, std::size_t written) {
  Churn(ChosenSize(), std::min<std::size_t>(2'000'000, bytes / ChosenSize()), written);
}
TEST(OneByteWritten, Loop) { ChurnChosenSize(8UL << 30, 1); }
TEST(AllWritten, Loop) { ChurnChosenSize(2UL << 30, ChosenSize()); }

}  // namespace
