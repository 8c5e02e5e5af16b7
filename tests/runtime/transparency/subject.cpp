// Tests that hard_conditions_test.cpp runs, a few at a time, to see what leakgate makes of them.
#include <dlfcn.h>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "support/opaque.hpp"

// Bound when the program starts, as in a library that makes use of jemalloc if it is there.
extern "C" __attribute__((weak)) void SizedFree(void*, std::size_t, int) __asm__("sdallocx");

namespace {

using leakgate::support::Opaque;

void* NewBlock() { return Opaque(std::malloc(77)); }

template <typename... Arguments>
void Call(void* library, const char* function, Arguments... arguments) {
  void* address = dlsym(library, function);
  ASSERT_NE(address, nullptr) << function;
  reinterpret_cast<void (*)(Arguments...)>(address)(arguments...);
}

void* DeepBound() { return dlopen(LEAKGATE_LIBRARY, RTLD_LAZY | RTLD_DEEPBIND); }

void Lower(int resource, rlim_t value) {
  const rlimit limit{value, value};
  ASSERT_EQ(setrlimit(resource, &limit), 0);
}

TEST(Plain, Clean) { std::free(NewBlock()); }
TEST(Plain, Leak) { NewBlock(); }

TEST(Arena, LeakAroundTheLastRemainder) {
  static void* fillers = nullptr;
  const auto fill = [](std::size_t size) {
    void* filler = std::malloc(size);
    *static_cast<void**>(filler) = fillers;
    fillers = filler;
  };
  // With no other free chunk left, nothing that follows splits one.
  while (mallinfo2().ordblks > 1) fill(sizeof(void*));
  void* whole = Opaque(std::malloc(40'000));
  fill(40'000);
  std::free(whole);
  Opaque(std::realloc(Opaque(std::calloc(1, 900)), 40'000));
}

TEST(RoundAddress, IsInNoBlock) {
  constexpr std::size_t kSize = 64 << 20;
  const auto pointer = reinterpret_cast<std::uintptr_t>(dlsym(RTLD_DEFAULT, "puts"));
  const std::uintptr_t half_overwritten = pointer >> 32 << 32 | 5;
  std::array<void*, 70> blocks{};
  for (void*& block : blocks) {
    block = std::malloc(kSize);
    EXPECT_GE(half_overwritten - reinterpret_cast<std::uintptr_t>(block), kSize);
  }
  for (void* block : blocks) std::free(block);
}

TEST(DeepBind, FreesOurBlock) { Call(DeepBound(), "Free", NewBlock()); }
TEST(DeepBind, HoldsOurBlockInItsOwn) { Call(DeepBound(), "HoldInBlock", NewBlock()); }
TEST(DeepBind, HoldsOurBlockInAMapping) { Call(DeepBound(), "HoldInMapping", NewBlock()); }
TEST(DeepBind, FreeFromTheCLibrarysHandle) {
  Call(dlopen("libc.so.6", RTLD_LAZY), "free", NewBlock());
}
TEST(DeepBindLeak, InLibrary) { Call(DeepBound(), "LeakInLibrary"); }

TEST(Namespace, HoldsOurBlock) {
  Call(dlmopen(LM_ID_NEWLM, LEAKGATE_LIBRARY, RTLD_NOW), "HoldInGlobal", NewBlock());
}

TEST(OwnFree, jemalloc) {
  ASSERT_NE(&SizedFree, nullptr);
  void* first = NewBlock();
  Call(RTLD_DEFAULT, "dallocx", NewBlock(), 0);
  SizedFree(first, 77, 0);
}
TEST(OwnFree, tcmalloc_minimal) { Call(RTLD_DEFAULT, "tc_free", NewBlock()); }
TEST(OwnFree, mimalloc) { Call(RTLD_DEFAULT, "mi_free", NewBlock()); }

TEST(Exit, Zero) {
  std::atexit([] { std::puts("the handlers ran"); });
  std::exit(0);
}
TEST(Exit, ZeroOnAThread) { std::thread(std::exit, 0).join(); }
TEST(Exit, Five) { std::exit(5); }
TEST(Exit, Quickly) { std::quick_exit(0); }
class ExitingSuite : public testing::Test {
 protected:
  static void SetUpTestSuite() { std::exit(0); }
};
TEST_F(ExitingSuite, NeverRuns) { FAIL(); }
TEST(Exit, InAChild) { EXPECT_EXIT(std::exit(0), testing::ExitedWithCode(0), ""); }

TEST(Limit, NoDescriptor) {
  Lower(RLIMIT_NOFILE, 0);
  NewBlock();
}

TEST(Limit, NoAddressSpace) {
  NewBlock();
  Lower(RLIMIT_AS, 0);
}

// To a writer, this is a full disk.
TEST(Limit, NoRoomInFiles) {
  std::signal(SIGXFSZ, SIG_IGN);
  Lower(RLIMIT_FSIZE, 0);
}

}  // namespace
