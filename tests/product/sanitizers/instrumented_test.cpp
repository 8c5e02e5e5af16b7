// Cases for a program that AddressSanitizer has instrumented. It knows nothing of leakgate.
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "product/conformance/expect.hpp"

void KeepInEarlyBlock(void* block);
extern "C" void IgnoreObject(const void* block) __asm__("__lsan_ignore_object");
extern "C" void Disable() __asm__("__lsan_disable");
extern "C" void Enable() __asm__("__lsan_enable");

// NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-cplusplus.NewDelete*)
namespace {

sem_t ready;

[[gnu::noinline]] void* Make(std::size_t bytes) {
  void* block = std::malloc(bytes);
  Use(block);
  return block;
}

[[noreturn]] void WaitForEver() {
  sem_post(&ready);
  for (;;) pause();
}

void LeaveWaiting(void (*work)()) {
  sem_init(&ready, 0, 0);
  std::thread(work).detach();
  sem_wait(&ready);
}

TEST(Clean, HeldByABlockFromALibrarysConstructor) { KeepInEarlyBlock(Make(21)); }

// With fake stacks, the variable is not on the thread's stack.
TEST(Clean, HeldByAVariableOfAWaitingThread) {
  LeaveWaiting([] {
    void* variable = Make(22);
    Use(static_cast<void*>(&variable));
    WaitForEver();
  });
}

TEST(Clean, HeldByAThreadThatIsStarting) {
  const auto release = [](void* block) -> void* {
    usleep(50'000);
    std::free(block);
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, nullptr, release, Make(23)), 0);
  pthread_detach(thread);
}

TEST(Clean, AnnotatedForLeakSanitizer) {
  IgnoreObject(Make(24));
  Disable();
  Make(25);
  Enable();
}

TEST(Leaks, Plainly) {
  ExpectLeak(31, "Make");
  Make(31);
}

// A static runtime's interceptor lies in the program, between the C library and its caller.
TEST(Leaks, ThroughAnInterceptor) {
  ExpectHandleLeak("from fopen");
  ExpectNoMention("interceptor");
  Use(std::fopen("/dev/null", "r"));
}

[[gnu::noinline]] void Refuse(const void* block) {
  Use(block);
  throw std::invalid_argument("refused");
}

[[gnu::noinline]] void Examine(void (*check)(const void*)) {
  void* block = Make(34);
  check(block);
  std::free(block);
}

// The clue comes from the exception's own block, as free releases it.
TEST(Leaks, WithTheExceptionThatCausedIt) {
  ExpectLeak(34, "Make");
  ExpectNames("invalid_argument");
  void (*volatile check)(const void*) = Refuse;
  EXPECT_THROW(Examine(check), std::invalid_argument);
}

TEST(Leaks, FromAVariableThatIsOutOfScope) {
  ExpectLeak(32, "Make");
  LeaveWaiting([] {
    {
      void* variable = Make(32);
      Use(static_cast<void*>(&variable));
    }
    sem_post(&ready);
    for (volatile bool goes_on = true; goes_on;) pause();
  });
}

TEST(Errors, AreStillFound) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const volatile std::size_t size = 10;
  EXPECT_DEATH(Use(Make(static_cast<volatile char*>(Make(size))[size])), "heap-buffer-overflow");
  void* volatile from_new = nullptr;
  EXPECT_DEATH((from_new = new int, std::free(from_new)), "alloc-dealloc-mismatch");
  EXPECT_EXIT((Make(33), std::exit(3)), testing::ExitedWithCode(3), "");
}

}  // namespace
// NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-cplusplus.NewDelete*)
