// Tests that blocks_test.cpp runs, a few at a time, to see how the heap serves them.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <leakgate/annotations.hpp>
#include <map>
#include <queue>
#include <random>
#include <thread>
#include <vector>

#include "support/opaque.hpp"

namespace {

using leakgate::support::Opaque;
using Random = std::minstd_rand;

constexpr std::size_t kMebibyte = 1 << 20;

std::size_t AnySize(Random& random) {
  const auto kind = random() % 2000;
  if (kind == 0) return random() % (6 * kMebibyte);
  return random() % (kind < 100 ? 40'000 : 600);
}

// Allocates, moves and frees at random. No block may change, and none may lie where one of the
// dangling pointers points.
void Shuffle(std::array<char*, 64>& dangling, unsigned seed) {
  struct Live {
    char* bytes = nullptr;
    std::size_t size = 0;
    char fill = 0;
  };
  Random random(seed);
  std::vector<Live> live(3000);
  for (int step = 0; step < 150'000; ++step) {
    // Some blocks live long, and keep their pages from moving.
    Live& block = live[random() % (step % 20 == 0 ? live.size() : 50)];
    const std::size_t size = 1 + AnySize(random);
    char* const old = block.bytes;
    const std::size_t kept = std::min(block.size, size);
    const bool moves = old != nullptr && random() % 4 == 0;
    const bool is_whole =
        kept == 0 || (old[0] == block.fill && std::memcmp(old, old + 1, kept - 1) == 0);
    ASSERT_TRUE(is_whole) << "step " << step;
    char* const inside = old == nullptr ? nullptr : old + random() % block.size;
    // From before the block is freed. A sweep cannot see another thread's registers.
    char*& slot = dangling[step < 64 * 40 ? step / 40 : step % 8];
    slot = inside;
    if (!moves) std::free(old);
    block.bytes = static_cast<char*>(moves ? std::realloc(Opaque(old), size) : std::malloc(size));
    if (moves) {
      ASSERT_EQ(block.bytes[kept - 1], block.fill);
      if (block.bytes == old) slot = nullptr;  // It has grown in place.
    }
    ASSERT_TRUE(size == (moves ? kept : 0) || block.bytes[size - 1] == 0) << "step " << step;
    for (const char* pointer : dangling) {
      if (static_cast<std::size_t>(pointer - block.bytes) < size) FAIL() << "step " << step;
    }
    block.size = size;
    block.fill = static_cast<char>(1 + step % 100);
    std::memset(block.bytes, block.fill, size);
  }
  for (const Live& block : live) std::free(block.bytes);
}

TEST(Fresh, WhereverThePointersLie) {
  using Pointers = std::array<char*, 64>;
  static Pointers global;
  static thread_local Pointers local_to_thread;
  std::vector<Pointers> in_block(1);
  std::vector<Pointers> in_large_block(1000);
  void* mapping = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::array threads{
      std::thread([] { Shuffle(global, 1); }),
      std::thread([] { Shuffle(local_to_thread, 2); }),
      std::thread([&] { Shuffle(in_block[0], 3); }),
      std::thread([&] { Shuffle(in_large_block[500], 4); }),
      std::thread([&] { Shuffle(*static_cast<Pointers*>(mapping), 5); }),
      std::thread([] {
        Pointers on_stack{};
        Shuffle(on_stack, 6);
      }),
  };
  for (std::thread& thread : threads) thread.join();
  Pointers on_main_stack{};
  Shuffle(on_main_stack, 7);
}

std::size_t PeakBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

TEST(Memory, ScatteredSurvivorsPinLittle) {
  Random random(1);
  std::vector<void*> survivors;
  std::size_t live_bytes = 0;
  for (int count = 0; count < 4'000'000; ++count) {
    const std::size_t size = 16 + count / 200'000 * 7 % 20 * 16;
    void* block = Opaque(std::malloc(size));
    if (random() % 25 != 0) {
      std::free(block);
      continue;
    }
    survivors.push_back(block);
    live_bytes += size;
  }
  EXPECT_LT(PeakBytes(), 2 * live_bytes + 64 * kMebibyte);
  for (void* block : survivors) std::free(block);
}

TEST(Memory, FreedSmallBlocksMakeRoomForLargeOnes) {
  constexpr std::size_t kBytes = 200 * kMebibyte;
  std::vector<void*> blocks(kBytes / 1000);
  for (const std::size_t size : {std::size_t{1000}, kMebibyte}) {
    blocks.resize(kBytes / size);
    for (void*& block : blocks) block = std::memset(std::malloc(size), 1, size);
    for (void* block : blocks) std::free(block);
  }
  EXPECT_LT(PeakBytes(), kBytes * 3 / 2);
}

TEST(Memory, ReallocTouchesNoUnusedPage) {
  auto* bytes = static_cast<char*>(std::calloc(1, 200 * kMebibyte));
  bytes[123'456'789] = 7;
  bytes = static_cast<char*>(std::realloc(Opaque(bytes), 400 * kMebibyte));
  EXPECT_EQ(bytes[123'456'789], 7);
  EXPECT_LT(PeakBytes(), 50 * kMebibyte);
  std::free(bytes);
}

TEST(Memory, GrowingStepByStepSeldomMoves) {
  void* buffer = nullptr;
  int moves = 0;
  for (std::size_t size = 4096; size <= 40 * kMebibyte; size += 4096) {
    const auto before = reinterpret_cast<std::uintptr_t>(buffer);
    buffer = std::realloc(buffer, size);
    moves += static_cast<int>(reinterpret_cast<std::uintptr_t>(buffer) != before);
  }
  EXPECT_LT(moves, 80);
  std::free(buffer);
}

// Under `ulimit -v` of one gibibyte.
TEST(Limited, DanglingPointersTakeNoRoomThatIsNeeded) {
  static std::array<void*, 20> dangling;
  for (void*& block : dangling) {
    block = std::malloc(600 * kMebibyte);
    ASSERT_NE(block, nullptr);
    std::free(Opaque(block));
  }
  void* block = std::realloc(Opaque(std::malloc(500 * kMebibyte)), 600 * kMebibyte);
  ASSERT_NE(block, nullptr);
  std::free(block);
  void* mapping = mmap(nullptr, 600 * kMebibyte, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT_NE(mapping, MAP_FAILED);
}

[[gnu::noinline]] void Release(void* block) {
  std::free(Opaque(block));
  asm volatile("");
}

void ReleaseTwice(std::size_t size) {
  void* block = std::malloc(size);
  Release(block);
  for (int count = 0; count < 500'000; ++count) std::free(Opaque(std::malloc(100)));
  Release(block);
}

TEST(BadFree, SmallTwice) { ReleaseTwice(10); }
TEST(BadFree, LargeTwice) { ReleaseTwice(100'000); }
TEST(BadFree, InsideSmall) { Release(static_cast<char*>(Opaque(std::malloc(100))) + 32); }
TEST(BadFree, InsideLarge) { Release(static_cast<char*>(Opaque(std::malloc(100'000))) + 4096); }

TEST(BadFree, Global) {
  alignas(16) static std::array<char, 64> global;
  Release(&global[16]);
}

TEST(BadFree, Local) {
  alignas(16) std::array<char, 64> local{};
  Release(&local[16]);
}

TEST(Statistics, FollowTheProgramsBlocks) {
  const auto in_use = [] {
    const struct mallinfo2 figures = mallinfo2();
    return figures.uordblks + figures.hblkhd;
  };
  for (const std::size_t size : {100, 20'000, 5'000'000}) {
    const std::size_t before = in_use();
    void* block = Opaque(std::malloc(size));
    const std::size_t during = in_use();
    std::free(block);
    EXPECT_EQ(in_use(), before);
    EXPECT_GE(during, before + size);
  }
}

TEST(Pool, OfGlibHidesNoLeak) {
  void* glib = dlopen("libglib-2.0.so.0", RTLD_NOW);
  ASSERT_NE(glib, nullptr);
  reinterpret_cast<void* (*)(std::size_t)>(dlsym(glib, "g_slice_alloc"))(48);
}

TEST(Switch, IsPrinted) { std::printf("G_SLICE is %s\n", std::getenv("G_SLICE")); }

TEST(Held, ByAnIgnoredBlock) { *leakgate::IgnoreObject(new void*) = std::malloc(33); }

TEST(Held, ByAGlobal) {
  static auto* registry = new std::map<int, void*>;
  (*registry)[1] = std::malloc(44);
}

// Holders deep in a large heap, for the scan's shortcut.
class LargeHeap : public testing::TestWithParam<int> {
 protected:
  struct Old {
    void* item = nullptr;
    std::queue<void*> queue;
  };

  static void SetUpTestSuite() {
    for (int key = 0; key < 20'000; ++key) (*old_)[key];
  }

  static inline auto* old_ = new std::map<int, Old>;
};
INSTANTIATE_TEST_SUITE_P(, LargeHeap, testing::Range(0, 200));

TEST_P(LargeHeap, LeaksInOneOfFour) {
  static auto* large = new std::vector<void*>(100'000);
  Old& old = old_->at(GetParam() * 97);
  void* block = std::malloc(55);
  switch (GetParam() % 4) {
    case 0:
      old.item = block;
      break;
    case 1:
      large->at(GetParam() * 97) = block;
      break;
    case 2: {
      // The kernel writes the pointer.
      std::array<int, 2> ends{};
      ASSERT_EQ(pipe(ends.data()), 0);
      ASSERT_EQ(write(ends[1], static_cast<void*>(&block), sizeof(block)), sizeof(block));
      ASSERT_EQ(read(ends[0], static_cast<void*>(&old.item), sizeof(block)), sizeof(block));
      for (const int end : ends) close(end);
      break;
    }
    default:
      old.queue.push(block);
      old.queue.pop();
  }
}

class GrowingMap : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(, GrowingMap, testing::Range(0U, 100U));

TEST_P(GrowingMap, GetsAnEntryAndNoDescriptor) {
  const auto descriptors = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  static const auto at_start = descriptors();
  static std::map<unsigned, int> entries;
  for (unsigned key = 0; entries.size() < 20'000; key += 2) entries[key];
  entries[GetParam() * 2654435761U % 40'000 | 1];
  EXPECT_EQ(descriptors(), at_start);
}

}  // namespace
