// Tests that heap_test.cpp runs, each in its own process, to see how much the heap takes.
#include <gtest/gtest.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "support/opaque.hpp"

namespace {

using leakgate::support::Opaque;
using std::size_t;

constexpr size_t kMebibyte = 1 << 20;

// In bytes, from /proc/self/status. Unlike getrusage's, its peak is not inherited from the parent.
size_t Status(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field + ":") continue;
  size_t kibibytes = 0;
  EXPECT_TRUE(status >> kibibytes) << field;
  return kibibytes << 10;
}

void Churn(size_t size, size_t times) {
  for (; times != 0; --times) {
    auto* block = static_cast<char*>(Opaque(std::malloc(size)));
    ASSERT_NE(block, nullptr);
    block[0] = 1;
    std::free(Opaque(block));
  }
}

// Allocates in phases, each with its own sizes and lifetimes, and fills every block.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed) {}
  RandomProgram(const RandomProgram&) = delete;
  RandomProgram& operator=(const RandomProgram&) = delete;
  ~RandomProgram() {
    for (const Live& block : live_) std::free(block.bytes);
  }

  void RunPhase(size_t least_bits) {
    constexpr size_t kBytes = 200 * kMebibyte;
    constexpr size_t kMostLive = 60 * kMebibyte;
    const size_t spread_bits = random_() % 2 == 0 ? 0 : random_() % 5;
    const size_t only_size = Size(least_bits);
    const size_t one_survives_in = size_t{1} << random_() % 9;
    const size_t alignment = random_() % 4 == 0 ? size_t{16} << random_() % 9 : 0;
    for (size_t bytes = 0, count = 0; bytes < kBytes && count < 400'000; ++count) {
      const size_t size = spread_bits == 0 ? only_size : Size(least_bits + random_() % spread_bits);
      bytes += size + alignment;
      Add(size, alignment);
      if (random_() % one_survives_in != 0) Remove(live_.size() - 1);
      while (live_bytes_ > kMostLive) Remove(random_() % live_.size());
    }
    for (size_t count = random_() % (live_.size() + 1); count != 0; --count) {
      Remove(random_() % live_.size());
    }
  }

  // Whether calloc gave zeros, and no block was overwritten.
  [[nodiscard]] bool is_whole() const { return is_whole_; }

 private:
  struct Live {
    char* bytes;
    size_t size;
  };

  static char FillOf(size_t size) { return static_cast<char>(1 + size % 100); }
  size_t Size(size_t bits) { return (size_t{1} << bits) + random_() % (size_t{1} << bits); }

  void Add(size_t size, size_t alignment) {
    const bool is_zeroed = alignment == 0 && random_() % 8 == 0;
    void* memory = alignment != 0 ? memalign(alignment, size) : nullptr;
    if (memory == nullptr) memory = is_zeroed ? std::calloc(1, size) : std::malloc(size);
    auto* bytes = static_cast<char*>(Opaque(memory));
    is_whole_ &= !is_zeroed || (bytes[0] == 0 && bytes[size / 2] == 0 && bytes[size - 1] == 0);
    std::memset(bytes, FillOf(size), size);
    live_.push_back({bytes, size});
    live_bytes_ += size;
  }

  void Remove(size_t index) {
    const Live block = std::exchange(live_[index], live_.back());
    live_.pop_back();
    live_bytes_ -= block.size;
    is_whole_ &=
        block.bytes[0] == FillOf(block.size) && block.bytes[block.size - 1] == FillOf(block.size);
    std::free(block.bytes);
  }

  std::mt19937 random_;
  std::vector<Live> live_;
  size_t live_bytes_ = 0;
  bool is_whole_ = true;
};

// Any four seeds in a row cover the sizes from 1 byte to 8 MiB or more.
TEST(Random, SizesAndLifetimes) {
  const auto seed = static_cast<unsigned>(GTEST_FLAG_GET(random_seed));
  std::array<size_t, 6> bits{};
  for (size_t index = 0; index < bits.size(); ++index) bits[index] = (4 * index + seed % 4) % 23;
  std::shuffle(bits.begin(), bits.end(), std::mt19937(seed));
  RandomProgram program(seed);
  for (const size_t least_bits : bits) program.RunPhase(least_bits);
  EXPECT_TRUE(program.is_whole());
  std::printf("Peak: %zu\n", Status("VmHWM"));
}

TEST(Flat, InALoopOnOneSize) {
  for (const size_t size : {3000, 4096, 6000, 9000, 100'000, 1 << 20, 16 << 20, 64 << 20}) {
    Churn(size, (size_t{2} << 30) / size);
  }
  EXPECT_LT(Status("VmHWM"), 64 * kMebibyte);
  EXPECT_LT(Status("VmPeak"), 1536 * kMebibyte);
}

TEST(Flat, WhereBlocksAreHardlyTouched) {
  for (const size_t alignment : {16, 4096, 65536}) {
    for (const size_t size : {64 << 10, 256 << 10, 3 << 20}) {
      std::vector<void*> blocks(500 * kMebibyte / size / 4);
      for (void*& block : blocks) *static_cast<char*>(block = memalign(alignment, size)) = 1;
      for (void* block : blocks) std::free(block);
    }
  }
  EXPECT_LT(Status("VmHWM"), 100 * kMebibyte);
}

TEST(Flat, WithManyThreadsThatHardlyAllocate) {
  constexpr unsigned kThreads = 500;
  pthread_barrier_t all;
  pthread_barrier_init(&all, nullptr, kThreads);
  std::vector<std::thread> threads(kThreads);
  for (std::thread& thread : threads) {
    thread = std::thread([&all] {
      for (size_t size = 16; size < 8000; size *= 2) Churn(size, 1);
      pthread_barrier_wait(&all);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_LT(Status("VmHWM"), 64 * kMebibyte);
}

[[gnu::noinline]] void LoseBlock() { Opaque(std::malloc(77)); }

// Every allocation has a stack of its own. NOLINTNEXTLINE(misc-no-recursion)
[[gnu::noinline]] void Branch(int depth) {
  void* block = Opaque(std::malloc(30));
  if (depth != 0) Branch(depth - 1);
  if (depth != 0) Branch(depth - 1);
  std::free(block);
}

// The lost block's stack must outlive the collections.
TEST(Recursion, Alone) {
  LoseBlock();
  Branch(20);
  EXPECT_LT(Status("VmHWM"), 80 * kMebibyte);
}

TEST(Recursion, OnTwoThreads) {
  LoseBlock();
  std::thread other(Branch, 20);
  Branch(20);
  other.join();
  EXPECT_LT(Status("VmHWM"), 100 * kMebibyte);
}

void Limit(int resource, rlim_t bytes) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = bytes;
  ASSERT_EQ(setrlimit(resource, &limit), 0);
}

TEST(LaterLimit, OnAddressSpaceLeavesRoom) {
  Limit(RLIMIT_AS, Status("VmSize") + 256 * kMebibyte);
  for (const size_t size : {100, 4096, 100'000, 150 << 20})
    Churn(size, std::min<size_t>(500'000, (size_t{1} << 30) / size));
  Limit(RLIMIT_AS, RLIM_INFINITY);
}

TEST(AlteredPages, AreUnlockedWhenTheirBlockIsFreed) {
  const size_t before = Status("VmLck");
  for (const size_t size : {32, 5000, 20'000}) {
    for (int count = 0; count < 100; ++count) {
      void* block = Opaque(std::calloc(1, size));
      ASSERT_EQ(mlock(block, size), 0);
      std::free(block);
    }
    EXPECT_EQ(Status("VmLck"), before) << size;
  }
}

TEST(AlteredPages, StayLockedForANeighbour) {
  const size_t before = Status("VmLck");
  const std::array blocks{std::calloc(1, 32), std::calloc(1, 32)};
  for (void* block : blocks) ASSERT_EQ(mlock(block, 32), 0);
  std::free(blocks[0]);
  EXPECT_GT(Status("VmLck"), before);
  std::free(blocks[1]);
}

// Frees blocks that each have one page altered, and then fills many more.
template <typename Alter>
void FreeAlteredBlocks(Alter alter) {
  const auto page = static_cast<size_t>(getpagesize());
  for (const size_t size : {page * 2 - 100, page * 5, page * 100, page * 2000}) {
    std::vector<void*> blocks(50);
    for (void*& block : blocks) {
      void* inside = block = std::malloc(size);
      size_t room = size;
      if (std::align(page, page, inside, room) != nullptr) alter(inside, page);
    }
    for (void* block : blocks) std::free(block);
    for (size_t bytes = 0; bytes < 100 * kMebibyte; bytes += size) {
      std::free(Opaque(std::memset(std::malloc(size), 1, size)));
    }
  }
}

TEST(AlteredPages, LoseTheirProtection) {
  FreeAlteredBlocks([](void* page, size_t size) { ASSERT_EQ(mprotect(page, size, PROT_NONE), 0); });
}

TEST(AlteredPages, AreInheritedAgain) {
  FreeAlteredBlocks(
      [](void* page, size_t size) { ASSERT_EQ(madvise(page, size, MADV_DONTFORK), 0); });
  const pid_t child = fork();
  if (child == 0) {
    FreeAlteredBlocks([](void*, size_t) {});
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

void* volatile dangling;

[[gnu::noinline]] void FreeAndRemember(size_t size) {
  dangling = std::malloc(size);
  std::free(dangling);
}

[[gnu::noinline]] void Lose(size_t size) { Opaque(std::malloc(size)); }

TEST(Reuse, AfterTrim) {
  FreeAndRemember(20'000);
  malloc_trim(0);
  Lose(20'000);
}

TEST(Reuse, AfterMallinfo) {
  FreeAndRemember(30'000);
  mallinfo2();
  Lose(30'000);
}

TEST(Unmapped, RangeIsNotReused) {
  auto* range = static_cast<char*>(
      mmap(nullptr, 48 * kMebibyte, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  dangling = range + 24 * kMebibyte;
  munmap(range, 48 * kMebibyte);
  Lose(40 * kMebibyte);
}

}  // namespace
