// Stale pointers that the program did not ask for, and the leaks that they must not hide.
// tests/product/conformance/score judges the results.
#include <dlfcn.h>
#include <gtest/gtest-spi.h>
#include <libelf.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <leakgate/gtest.hpp>
#include <thread>

#include "product/conformance/expect.hpp"
#include "runtime/platform/system_call.hpp"

namespace {

Elf_Data* section_of_libelf = nullptr;
const void* volatile earlier_test_object = nullptr;

class TestObject : public testing::Test {
 protected:
  std::array<char, 600> room_{};
};

TEST_F(TestObject, LeavesItsAddressBehind) { earlier_test_object = this; }

TEST(AfterTestObject, LeaksOfItsSizeAreAllFound) {
  constexpr int kBlocks = 16;
  ExpectLeak(kBlocks * sizeof(TestObject), "AfterTestObject");
  for (int count = 0; count < kBlocks; ++count) Use(std::malloc(sizeof(TestObject)));
}

TEST(DebugData, HoldsNothing) {
  // To name this leak's frames, leakgate reads the debug data.
  EXPECT_NONFATAL_FAILURE(EXPECT_NO_LEAKS(Use(std::calloc(1, 10))), "stale_pointers.cpp");
  ASSERT_NE(section_of_libelf, nullptr);
  ExpectLeak(200, "DebugData_HoldsNothing");
  section_of_libelf->d_off = reinterpret_cast<std::int64_t>(std::malloc(200));
}

// Like an OpenMP worker, it waits by inline assembly, so all of its registers count.
TEST(VectorRegisters, KeepNothingFromTheAllocator) {
  constexpr int kSize = 40;
  ExpectLeak(kSize, "VectorRegisters");
  static std::atomic<bool> has_leaked{false};
  std::thread([] {
    [] { [[maybe_unused]] void* volatile block = std::malloc(kSize); }();
    [] { Use(std::array<long, 128>{}.data()); }();  // Clears what the call left on the stack.
    has_leaked = true;
    static constexpr std::array<long, 6> kForEver{};
    for (;;) leakgate::runtime::EnterKernel(SYS_ppoll, kForEver);
  }).detach();
  while (!has_leaked) std::this_thread::yield();
}

[[gnu::noinline]] void LeakAndLeaveCopies() {
  std::array<void*, 128> copies{};
  copies.fill(std::malloc(48));
  Use(&copies);
}

// The hook's frame then lies where the copies are, with no other frame in between.
template <typename Function, typename... Arguments>
void LeakOnAWorkerThatWaitsIn(Function* function, Arguments... arguments) {
  ExpectLeak(48, "LeakAndLeaveCopies");
  static std::atomic<bool> has_leaked;
  has_leaked = false;
  std::thread([=] {
    LeakAndLeaveCopies();
    has_leaked = true;
    for (;;) function(arguments...);
  }).detach();
  while (!has_leaked) std::this_thread::yield();
}

std::array<int, 2> Pipe() {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe(ends.data()), 0);
  return ends;
}

std::array<char, 1 << 20> bytes;

TEST(FrameOfHook, Pause) { LeakOnAWorkerThatWaitsIn(pause); }
TEST(FrameOfHook, Poll) { LeakOnAWorkerThatWaitsIn(poll, nullptr, 0, -1); }
TEST(FrameOfHook, Syscall) { LeakOnAWorkerThatWaitsIn(syscall, SYS_ppoll, 0L, 0L, 0L, 0L, 0L, 0L); }
TEST(FrameOfHook, Read) { LeakOnAWorkerThatWaitsIn(read, Pipe()[0], bytes.data(), 1); }
TEST(FrameOfHook, Write) { LeakOnAWorkerThatWaitsIn(write, Pipe()[1], bytes.data(), bytes.size()); }

TEST(FrameOfHook, Condition) {
  static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  ASSERT_EQ(pthread_mutex_lock(&mutex), 0);
  LeakOnAWorkerThatWaitsIn(pthread_cond_wait, &condition, &mutex);
}

TEST(FrameOfHook, Join) {
  pthread_t sleeper{};
  const auto sleep_for_ever = [](void*) -> void* {
    for (;;) pause();
  };
  ASSERT_EQ(pthread_create(&sleeper, nullptr, sleep_for_ever, nullptr), 0);
  LeakOnAWorkerThatWaitsIn(pthread_join, sleeper, nullptr);
}

TEST(FrameOfHook, Accept) {
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  const sockaddr any{AF_UNIX, {}};
  ASSERT_EQ(bind(listener, &any, sizeof(any.sa_family)) | listen(listener, 1), 0);
  LeakOnAWorkerThatWaitsIn(accept, listener, nullptr, nullptr);
}

// Stacks share a mapping since glibc 2.42, and all of a stack is read while its thread is away.
TEST(StackOfThreadOnAFiber, EndsAboveItsNeighbour) {
  ExpectLeak(88, "EndsAboveItsNeighbour");
  constexpr std::size_t kStack = 256 << 10;
  auto* stacks = reinterpret_cast<char*>(leakgate::runtime::SystemCall(
      SYS_mmap, nullptr, 2 * kStack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stacks + kStack, kStack);
  static std::atomic<bool> is_away;
  is_away = false;
  const auto leave = [](void*) -> void* {
    static std::array<char, 64 << 10> stack;
    ucontext_t fiber{};
    getcontext(&fiber);
    fiber.uc_stack = {stack.data(), 0, stack.size()};
    const auto sleep_for_ever = [] {
      for (is_away = true;;) pause();
    };
    makecontext(&fiber, sleep_for_ever, 0);
    setcontext(&fiber);
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, leave, nullptr), 0);
  while (!is_away) std::this_thread::yield();
  reinterpret_cast<void* volatile*>(stacks + kStack)[-1] = std::malloc(88);
}

using Slot = std::atomic<char*>;

// A word on the stack of a thread that sleeps for ever.
Slot& SlotOnAnotherStack() {
  std::atomic<Slot*> found{nullptr};
  std::thread([&found] {
    Slot slot{nullptr};
    found = &slot;
    for (;;) pause();
  }).detach();
  while (found == nullptr) std::this_thread::yield();
  return *found;
}

[[gnu::always_inline]] inline char* MiddleOfNewBlock() {
  auto* block = static_cast<char*>(std::malloc(1000));
  return block + 256;
}

TEST(InteriorWordOnAnotherStack, HoldsItsBlockIfItStays) {
  SlotOnAnotherStack() = MiddleOfNewBlock();
}

TEST(InteriorWordOnAnotherStack, HoldsNothingIfItSoonGoes) {
  ExpectLeak(1000, "HoldsNothingIfItSoonGoes");
  static Slot& slot = SlotOnAnotherStack();
  slot = MiddleOfNewBlock();
  // This thread clears it, so that the order of events does not depend on the machine's load.
  std::signal(SIGUSR1, [](int) { slot = nullptr; });
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGUSR1;
  event._sigev_un._tid = gettid();
  timer_t timer{};
  ASSERT_EQ(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
  const itimerspec soon{{}, {0, 10'000'000}};
  ASSERT_EQ(timer_settime(timer, 0, &soon, nullptr), 0);
}

}  // namespace

// Stands between libdw and libelf, to learn of a record that libelf keeps for leakgate.
// NOLINTNEXTLINE(readability-*)
__attribute__((visibility("default"))) Elf_Data* elf_getdata(Elf_Scn* section, Elf_Data* previous) {
  static auto* const kOriginal = reinterpret_cast<decltype(&elf_getdata)>(
      dlsym(dlopen("libelf.so.1", RTLD_NOW | RTLD_NOLOAD), "elf_getdata"));
  Elf_Data* data = kOriginal(section, previous);
  if (section_of_libelf == nullptr) section_of_libelf = data;
  return data;
}
