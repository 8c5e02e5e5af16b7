// Each kind of root twice: while it holds the only pointer the test is clean, and once it has let
// go the test leaks. tests/product/conformance/score judges the results.
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <leakgate/annotations.hpp>
#include <leakgate/gtest.hpp>
#include <memory>
#include <mutex>
#include <thread>

#include "product/conformance/expect.hpp"
#include "support/unscanned.hpp"

namespace {

constexpr int kSize = 200;
constexpr int kPage = 4096;

void* PluginSlot(const char* name) {
  void* plugin = dlopen("libholding_plugin.so", RTLD_NOW);
  return reinterpret_cast<void* (*)()>(dlsym(plugin, name))();
}

void* NewBlock() { return std::malloc(kSize); }

void Store(void* slot, void* block) {
  std::memcpy(slot, static_cast<void*>(&block), sizeof(block));
}

class Root : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (!Holds()) ExpectLeak(kSize, "NewBlock");
  }

  static bool Holds() { return GetParam(); }

  // `hold` gives a root the only pointer to a new block, and `let_go` takes it away. A scan comes
  // between them, so that nothing which it leaves behind may hide the leak.
  template <typename Hold, typename LetGo>
  static void Try(Hold hold, LetGo let_go) {
    if (Holds()) return hold();
    EXPECT_NO_LEAKS(hold());
    let_go();
  }

  static void Fill(void* slot) {
    Try([slot] { Store(slot, NewBlock()); }, [slot] { Store(slot, nullptr); });
  }

  // Runs `wait` on a thread whose stack has the only pointer.
  static void FillOnStackAnd(void (*wait)()) {
    static std::atomic<void*> slot;
    slot = nullptr;
    std::thread([wait] {
      void* held = nullptr;
      slot = static_cast<void*>(&held);
      wait();
    }).detach();
    while (slot == nullptr) std::this_thread::yield();
    Fill(slot.exchange(nullptr));
  }

  static void* Pages() {
    return mmap(nullptr, kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }
};
INSTANTIATE_TEST_SUITE_P(, Root, testing::Bool(),
                         [](const auto& named) { return named.param ? "Holds" : "LetGo"; });

TEST_P(Root, Global) {
  static void* slot;
  Fill(static_cast<void*>(&slot));
}

TEST_P(Root, GlobalOfLoadedLibrary) { Fill(PluginSlot("PluginGlobal")); }

TEST_P(Root, ThreadLocal) {
  static thread_local void* slot;
  Fill(static_cast<void*>(&slot));
}

TEST_P(Root, ThreadLocalOfLoadedLibrary) { Fill(PluginSlot("PluginThreadLocal")); }

TEST_P(Root, ThreadLocalOfOtherThread) {
  static thread_local void* slot;
  static std::atomic<void*> place;
  place = nullptr;
  std::thread([] {
    place = static_cast<void*>(&slot);
    pause();
  }).detach();
  while (place == nullptr) std::this_thread::yield();
  Fill(place.exchange(nullptr));
}

TEST_P(Root, PthreadKey) {
  pthread_key_t key = 0;
  ASSERT_EQ(pthread_key_create(&key, nullptr), 0);
  Try([key] { pthread_setspecific(key, NewBlock()); },
      [key] { pthread_setspecific(key, nullptr); });
}

// A handler cannot be withdrawn, so its argument is a block that holds the other.
TEST_P(Root, ExitHandlersArgument) {
  void* argument = std::malloc(sizeof(void*));
  on_exit(
      [](int, void* held) {
        std::free(*static_cast<void**>(held));
        std::free(held);
      },
      argument);
  Fill(argument);
}

TEST_P(Root, StackOfSleepingThread) {
  FillOnStackAnd([] { pause(); });
}

TEST_P(Root, StackOfThreadWaitingForAMutex) {
  static std::mutex never_free;
  static const bool locked = never_free.try_lock();
  ASSERT_TRUE(locked);
  FillOnStackAnd([] { never_free.lock(); });
}

TEST_P(Root, StackOfRunningThread) {
  FillOnStackAnd([] {
    for (;;) sched_yield();
  });
}

TEST_P(Root, StackThatIsSplitIntoSeveralMappings) {
  static std::atomic<void*> slot;
  slot = nullptr;
  std::thread([] {
    alignas(kPage) char key[2 * kPage]{};
    madvise(key, kPage, MADV_DONTDUMP);
    [] {
      void* held = nullptr;
      slot = static_cast<void*>(&held);
      pause();
    }();
  }).detach();
  while (slot == nullptr) std::this_thread::yield();
  Fill(slot.exchange(nullptr));
}

// glibc 2.42 guards stacks this way. Older kernels refuse, and the case is then an ordinary one.
TEST_P(Root, MappingWithAGuardInside) {
  constexpr int kInstallGuard = 102;
  auto* pages = static_cast<char*>(mmap(nullptr, std::size_t{5} * kPage, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(pages, kPage, kInstallGuard);
  Fill(pages + kPage);
}

TEST_P(Root, OwnStackOfThreadOnAFiber) {
  FillOnStackAnd([] {
    ucontext_t fiber{};
    getcontext(&fiber);
    fiber.uc_stack = {std::malloc(64 << 10), 0, 64 << 10};
    makecontext(
        &fiber, [] { pause(); }, 0);
    setcontext(&fiber);
  });
}

#ifdef __x86_64__
// How far a thread has come. The assembly code uses these numbers.
enum Stage : char { kStarting = 0, kHolding = 1, kAskedToLetGo = 2, kHasLetGo = 3 };
using Routine = void (*)(std::uintptr_t disguised, std::atomic<Stage>* stage);

struct HoldingThread {
  std::atomic<Stage> stage{kStarting};
  pthread_t handle{};
};

// The pointer exists only in disguise until the thread has it in the register.
HoldingThread& StartWithDisguised(void* block, Routine routine) {
  static auto* threads = new std::deque<HoldingThread>;
  HoldingThread& started = threads->emplace_back();
  std::thread thread(routine, ~reinterpret_cast<std::uintptr_t>(block), &started.stage);
  started.handle = thread.native_handle();
  thread.detach();
  while (started.stage != kHolding) std::this_thread::yield();
  return started;
}

void AskToLetGo(HoldingThread& thread) {
  std::signal(SIGUSR1, [](int) {});
  for (thread.stage = kAskedToLetGo; thread.stage != kHasLetGo; usleep(100)) {
    pthread_kill(thread.handle, SIGUSR1);  // It ends a pause.
  }
}

class Register : public Root {
 protected:
  static void Start(Routine routine) {
    HoldingThread* thread = nullptr;
    Try([&] { thread = &StartWithDisguised(NewBlock(), routine); }, [&] { AskToLetGo(*thread); });
  }
};
INSTANTIATE_TEST_SUITE_P(, Register, testing::Bool(),
                         [](const auto& named) { return named.param ? "Holds" : "LetGo"; });

// Runs `load`, and repeats `wait` until it is asked to let go. Then runs `clear`, and waits for
// ever.
#define HOLD_AND_LET_GO(load, wait, clear)                               \
  load "\n movb $1, (%1)\n 1: " wait "\n cmpb $2, (%1)\n jne 1b\n" clear \
       "\n movb $3, (%1)\n 2: " wait "\n jmp 2b"
#define YIELD "mov $24, %%eax\n syscall"

TEST_P(Register, OfRunningThread) {
  Start([](std::uintptr_t disguised, std::atomic<Stage>* stage) {
    asm volatile(HOLD_AND_LET_GO("not %0", YIELD, "xor %0, %0")
                 : "+d"(disguised)
                 : "S"(stage)
                 : "rax", "rcx", "r11");
  });
}

TEST_P(Register, VectorOfRunningThread) {
  Start([](std::uintptr_t disguised, std::atomic<Stage>* stage) {
    asm volatile(HOLD_AND_LET_GO("not %0\n movq %0, %%xmm9\n xor %0, %0", YIELD, "movq %0, %%xmm9")
                 : "+d"(disguised)
                 : "S"(stage)
                 : "rax", "rcx", "r11", "xmm9");
  });
}

TEST_P(Register, UpperHalfOfAVector) {
  if (!__builtin_cpu_supports("avx")) {
    Fill(Pages());  // There is no such half, but the verdict is due all the same.
    return;
  }
  Start([](std::uintptr_t disguised, std::atomic<Stage>* stage) {
    asm volatile(HOLD_AND_LET_GO("not %0\n vmovq %0, %%xmm9\n xor %0, %0\n"
                                 "vperm2f128 $0x08, %%ymm9, %%ymm9, %%ymm9",
                                 YIELD, "vzeroupper")
                 : "+d"(disguised)
                 : "S"(stage)
                 : "rax", "rcx", "r11", "xmm9");
  });
}

TEST_P(Register, PreservedAcrossABlockingCall) {
  Start([](std::uintptr_t disguised, std::atomic<Stage>* stage) {
    asm volatile(HOLD_AND_LET_GO("mov %0, %%r13\n not %%r13\n and $-16, %%rsp", "call pause@PLT",
                                 "xor %%r13, %%r13")
                 :
                 : "d"(disguised), "b"(stage)
                 : "r13");
  });
}

// The kernel saves the registers on the dead stack, and leaves gaps between them.
TEST(NoRoot, DeadStackOfRunningThread) {
  ExpectLeak(kSize, "NoRoot_DeadStackOfRunningThread");
  const auto fill_dead_stack = [](std::uintptr_t disguised, std::atomic<Stage>* stage) {
    asm volatile(
        "not %0\n lea -8192(%%rsp), %%rdi\n mov $1000, %%ecx\n rep stosq\n xor %0, %0\n"
        "movb $1, (%1)\n 1: mov $24, %%eax\n syscall\n jmp 1b"
        : "+a"(disguised)
        : "S"(stage)
        : "rcx", "rdi", "r11", "memory");
  };
  StartWithDisguised(NewBlock(), fill_dead_stack);
}
#endif

TEST_P(Root, ResultOfThreadNotJoined) {
  pthread_t thread{};
  Try(
      [&thread] {
        ASSERT_EQ(
            pthread_create(
                &thread, nullptr, [](void* result) -> void* { pthread_exit(result); }, NewBlock()),
            0);
        usleep(10'000);
      },
      [&thread] { pthread_join(thread, nullptr); });
}

TEST_P(Root, AnonymousMapping) { Fill(Pages()); }

TEST_P(Root, MappingMadeBySystemCall) {
  Fill(reinterpret_cast<void*>(syscall(SYS_mmap, nullptr, kPage, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
}

TEST_P(Root, MappingThatHasMoved) {
  void* pages = Pages();
  Try(
      [&pages] {
        Store(pages, NewBlock());
        pages = mremap(pages, kPage, std::size_t{1} << 30, MREMAP_MAYMOVE);
        ASSERT_NE(pages, MAP_FAILED);
      },
      [&pages] { Store(pages, nullptr); });
}

TEST_P(Root, SealedMapping) {
  void* pages = Pages();
  const auto store_and_seal = [pages](void* block) {
    ASSERT_EQ(mprotect(pages, kPage, PROT_READ | PROT_WRITE), 0);
    Store(pages, block);
    ASSERT_EQ(mprotect(pages, kPage, PROT_READ), 0);
  };
  Try([&] { store_and_seal(NewBlock()); }, [&] { store_and_seal(nullptr); });
}

TEST_P(Root, FileMappingLongerThanItsFile) {
  const int file = memfd_create("arena", 0);
  ASSERT_EQ(ftruncate(file, kPage), 0);
  Fill(mmap(nullptr, std::size_t{3} * kPage, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  close(file);
}

TEST_P(Root, SystemVSegment) {
  const int segment = shmget(IPC_PRIVATE, kPage, 0600);
  void* memory = shmat(segment, nullptr, 0);
  shmctl(segment, IPC_RMID, nullptr);
  Fill(memory);
}

TEST_P(Root, MemoryFromTheBreak) { Fill(sbrk(64)); }

TEST_P(Root, DeclaredRange) {
  auto* memory = static_cast<void*>(leakgate::support::MapUnscannedPage());
  leakgate::IgnoreObject(new leakgate::ScopedRoot(memory, kPage));
  Fill(memory);
}

TEST_P(Root, IgnoredBlock) {
  auto* block = static_cast<char*>(std::malloc(64));
  Fill(leakgate::IgnoreObject(block + 16));
}

TEST_P(Root, BlockFromAnIgnoringScope) {
  void* ignored = nullptr;
  {
    const leakgate::ScopedIgnore ignore;
    ignored = std::malloc(64);
  }
  Fill(ignored);
}

TEST_P(Root, SlackOfABlock) {
  static auto* holder = static_cast<char*>(std::calloc(1, 1));
  Fill(holder + malloc_usable_size(holder) - sizeof(void*));
}

TEST_P(Root, BlockWithAGuardPage) {
  static auto* holder = static_cast<char*>(aligned_alloc(kPage, std::size_t{2} * kPage));
  mprotect(holder, kPage, PROT_NONE);
  Fill(holder + kPage);
}

TEST_P(Root, StandardStreamFromPopen) {
  if (!Holds()) ExpectHandleLeak("StandardStreamFromPopen");
  FILE* const before = stdin;
  // NOLINTNEXTLINE(cert-env33-c, bugprone-command-processor)
  Try([] { stdin = popen("true", "r"); }, [before] { stdin = before; });
}

TEST(NoRoot, ListOfPopenStreams) {
  ExpectHandleLeak("NoRoot_ListOfPopenStreams");
  EXPECT_NE(popen("true", "r"), nullptr);  // NOLINT(cert-env33-c, bugprone-command-processor)
}

TEST(NoRoot, MessageOfAnOldTrace) {
  constexpr int kBlocks = 8;  // One of them is sure to take the message's address.
  ExpectLeak(kBlocks * kSize, "NoRoot_MessageOfAnOldTrace");
  { SCOPED_TRACE(std::string(kSize - 1, 'x')); }
  for (int block = 0; block < kBlocks; ++block) Use(std::malloc(kSize));
}

TEST(NoRoot, StateOfStrtok) {
  ExpectLeak(8, "NoRoot_StateOfStrtok");
  EXPECT_STREQ(std::strtok(strdup("one two"), " "), "one");
  EXPECT_STREQ(std::strtok(nullptr, " "), "two");
}

TEST(NoRoot, LoadedLibrarysThreadLocalOfEndedThread) {
  ExpectLeak(kSize, "NoRoot_LoadedLibrarysThreadLocalOfEndedThread");
  std::thread([] {
    *static_cast<void**>(PluginSlot("PluginThreadLocal")) = std::malloc(kSize);
  }).join();
}

TEST(NoRoot, UnmappedArena) {
  ExpectLeak(kSize, "NoRoot_UnmappedArena");
  void* arena = mmap(nullptr, kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *static_cast<void**>(arena) = std::malloc(kSize);
  munmap(arena, kPage);
}

TEST(NoRoot, WithdrawnRange) {
  ExpectLeak(kSize, "NoRoot_WithdrawnRange");
  auto* memory = static_cast<void*>(leakgate::support::MapUnscannedPage());
  const leakgate::ScopedRoot root(memory, kPage);
  *static_cast<void**>(memory) = std::malloc(kSize);
}

void* WaitForever(void* /*argument*/) {
  for (;;) pause();
}

void StartDetached(void* (*routine)(void*), void* argument) {
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, nullptr, routine, argument), 0);
  pthread_detach(thread);
}

TEST(Argument, IsHeldWhileItsThreadRuns) {
  static std::atomic<bool> has_forgotten;
  StartDetached(
      [](void* argument) {
        *static_cast<void* volatile*>(&argument) = nullptr;
        has_forgotten = true;
        return WaitForever(argument);
      },
      std::malloc(kSize));
  while (!has_forgotten.exchange(false)) std::this_thread::yield();
}

TEST(NoRoot, WhatAnEndedThreadLeftOnAReusedStack) {
  ExpectLeak(kSize, "NoRoot_WhatAnEndedThreadLeftOnAReusedStack");
  pthread_t thread{};
  ASSERT_EQ(pthread_create(
                &thread, nullptr, [](void*) { return __builtin_frame_address(0); }, nullptr),
            0);
  void* frame = nullptr;
  pthread_join(thread, &frame);
  // glibc keeps the stack for the next thread.
  std::fill_n(static_cast<void**>(frame), 24, std::malloc(kSize));
  StartDetached(WaitForever, nullptr);
  usleep(50'000);
}

TEST(NoRoot, ResultOfJoinedThread) {
  ExpectLeak(kSize, "NoRoot_ResultOfJoinedThread");
  pthread_t thread{};
  ASSERT_EQ(pthread_create(
                &thread, nullptr, [](void*) { return std::malloc(kSize); }, nullptr),
            0);
  pthread_join(thread, nullptr);
}

}  // namespace
