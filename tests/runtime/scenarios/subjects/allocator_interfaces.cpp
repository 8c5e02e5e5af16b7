// Uses the functions of the allocator that heap_test.cpp preloads. A suite is named after it.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdlib>
#include <string>
#include <vector>

#include "support/opaque.hpp"

namespace {

using leakgate::support::Opaque;
using std::size_t;

template <typename Result = void*, typename... Arguments>
Result Call(const char* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, function))(arguments...);
}

// Keeps `table`, with the only pointer to a new block in the last word of its first `bytes`.
void HoldBlockIn(void* table, size_t bytes) {
  static auto* tables = new std::vector<void*>;
  ASSERT_NE(table, nullptr);
  tables->push_back(table);
  static_cast<void**>(table)[bytes / sizeof(void*) - 1] = std::malloc(40);
}

constexpr size_t kTiny = 8;
constexpr size_t kSize = 1000;

TEST(jemalloc, Holds) {
  for (int count = 0; count < 10; ++count) HoldBlockIn(Call("mallocx", kTiny, 0), kTiny);
  HoldBlockIn(Call("mallocx", kSize, 0), Call<size_t>("nallocx", kSize, 0));
  HoldBlockIn(Call("rallocx", std::malloc(10), kSize, 0), kSize);
  void* asked = std::malloc(kSize);
  HoldBlockIn(asked, Call<size_t>("sallocx", asked, 0));
}

TEST(jemalloc, GrowsInPlace) {
  int grown = 0;
  for (int count = 0; count < 20; ++count) {
    void* table = std::malloc(1 << 20);
    const auto size = Call<size_t>("xallocx", table, size_t{3} << 19, size_t{0}, 0);
    grown += static_cast<int>(size >= 3 << 19);
    HoldBlockIn(table, size);
  }
  EXPECT_NE(grown, 0);
}

TEST(jemalloc, Frees) {
  Call<void>("sdallocx", Call("mallocx", kTiny, 0), kTiny, 0);
  Call<void>("dallocx", Call("rallocx", Call("mallocx", kTiny, 0), kSize, 0), 0);
  std::free(Call("mallocx", kSize, 0));
}

TEST(jemalloc, DestroysAnArena) {
  unsigned arena = 0;
  size_t size = sizeof(arena);
  ASSERT_EQ(Call<int>("mallctl", "arenas.create", &arena, &size, nullptr, size_t{0}), 0);
  const auto flags = static_cast<int>((arena + 1) << 20 | 1 << 8);  // And no thread cache.
  Call<void>("sdallocx", Call("mallocx", kTiny, flags), kTiny, flags);
  Opaque(Call("mallocx", kSize, flags));
  const std::string destroy = "arena." + std::to_string(arena) + ".destroy";
  EXPECT_EQ(Call<int>("mallctl", destroy.c_str(), nullptr, nullptr, nullptr, size_t{0}), 0);
}

TEST(jemalloc, Leaks) { Opaque(Call("mallocx", size_t{77}, 0)); }

TEST(tcmalloc, Holds) {
  for (const char* function : {"tc_malloc", "tc_new", "tc_newarray", "tc_valloc"}) {
    HoldBlockIn(Call(function, kTiny), kTiny);
  }
  HoldBlockIn(Call("tc_calloc", kTiny, kSize), kTiny * kSize);
  HoldBlockIn(Call("tc_realloc", std::malloc(10), kSize), kSize);
  void* table = nullptr;
  ASSERT_EQ(Call<int>("tc_posix_memalign", &table, size_t{64}, kSize), 0);
  HoldBlockIn(table, kSize);
}

TEST(tcmalloc, Frees) {
  Call<void>("tc_delete_sized", Call("tc_new", kTiny), kTiny);
  Call<void>("tc_deletearray_aligned", Call("tc_newarray_aligned", kSize, size_t{64}), size_t{64});
  EXPECT_EQ(Call("tc_realloc", Call("tc_malloc", kSize), size_t{0}), nullptr);
}

TEST(tcmalloc, Leaks) { Opaque(Call("tc_malloc", size_t{77})); }

TEST(mimalloc, Holds) {
  for (const char* function : {"mi_malloc", "mi_zalloc", "mi_malloc_small", "mi_new"}) {
    for (const size_t size : {kTiny, kTiny, size_t{1024}}) HoldBlockIn(Call(function, size), size);
  }
  HoldBlockIn(Call("mi_calloc_aligned", size_t{1}, kTiny, size_t{256}), kTiny);
  HoldBlockIn(Call("mi_recalloc", Call("mi_zalloc", kTiny), kTiny, kSize), kTiny * kSize);
  HoldBlockIn(Call("mi_heap_malloc", Call("mi_heap_new"), kSize), kSize);
  void* table = std::malloc(10);
  ASSERT_EQ(Call<int>("mi_reallocarr", &table, kTiny, kSize), 0);
  HoldBlockIn(table, Call<size_t>("mi_usable_size", table));
}

TEST(mimalloc, Frees) {
  Call<void>("mi_free_size", Call("mi_malloc", kTiny), kTiny);
  EXPECT_EQ(Call("mi_reallocf", Call("mi_malloc", kSize), SIZE_MAX / 2 + 1), nullptr);
}

TEST(mimalloc, DestroysAHeap) {
  void* heap = Call("mi_heap_new");
  void* usual = Call("mi_heap_set_default", heap);
  for (int count = 0; count < 1000; ++count) Opaque(std::malloc(kSize));
  Call("mi_heap_set_default", usual);
  std::free(Call("mi_heap_malloc", heap, kSize));
  Call<void>("mi_heap_destroy", heap);
}

TEST(mimalloc, Leaks) { Opaque(Call("mi_malloc", size_t{77})); }

}  // namespace
