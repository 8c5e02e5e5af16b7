// Built twice, with leakgate and without, so what these tests expect is the system's own behaviour.
#include <gtest/gtest.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <string>
#include <thread>

#include "support/opaque.hpp"

namespace {

using leakgate::support::Opaque;

std::size_t TooMuch() { return Opaque(SIZE_MAX / 2); }

bool IsAligned(void* block, std::size_t alignment) {
  return block != nullptr && reinterpret_cast<std::uintptr_t>(Opaque(block)) % alignment == 0;
}

// Gives the check at the end of the test a block to look for, so that it stops every thread.
void LeaveSurvivor() {
  static std::unique_ptr<std::string> survivor;
  survivor = std::make_unique<std::string>(100, 's');
}

TEST(Errno, SurvivesCallsThatSucceed) {
  std::thread([] {
    for (const std::size_t size : {0, 1, 5000, 8 << 20}) {
      errno = EDOM;
      std::free(Opaque(std::realloc(Opaque(std::malloc(size)), 2 * size + 1)));
      std::free(Opaque(std::calloc(1, size)));
      std::free(Opaque(memalign(4096, size)));
      delete[] Opaque(new char[size]);
      poll(nullptr, 0, 0);
      EXPECT_EQ(errno, EDOM) << size;
    }
  }).join();
}

TEST(Errno, NamesTheCauseOfAFailure) {
  const auto error_of = [](auto allocate) {
    errno = 0;
    return Opaque(allocate()) == nullptr ? errno : 0;
  };
  EXPECT_EQ(error_of([] { return std::malloc(TooMuch()); }), ENOMEM);
  EXPECT_EQ(error_of([] { return std::calloc(TooMuch(), 4); }), ENOMEM);
  EXPECT_EQ(error_of([] { return reallocarray(nullptr, TooMuch(), 4); }), ENOMEM);
  EXPECT_EQ(error_of([] { return pvalloc(Opaque(SIZE_MAX)); }), ENOMEM);
  EXPECT_EQ(error_of([] { return memalign(Opaque(SIZE_MAX), 8); }), EINVAL);
  void* untouched = &errno;
  EXPECT_EQ(posix_memalign(&untouched, Opaque(24), 8), EINVAL);
  EXPECT_EQ(untouched, &errno);
  EXPECT_EQ(read(-1, nullptr, 0), -1);
  EXPECT_EQ(errno, EBADF);
}

TEST(Realloc, KeepsTheBlockWhenItFailsAndFreesItAtSizeZero) {
  char* text = strdup("kept");
  ASSERT_EQ(Opaque(std::realloc(Opaque(text), TooMuch())), nullptr);
  EXPECT_STREQ(text, "kept");
  EXPECT_EQ(Opaque(std::realloc(text, Opaque(0))), nullptr);
}

TEST(Alignment, IsWhatWasAskedFor) {
  for (std::size_t alignment = 8; alignment <= 4 << 20; alignment *= 2) {
    void* posix = nullptr;
    ASSERT_EQ(posix_memalign(&posix, alignment, 3), 0);
    for (void* block : {posix, memalign(alignment, 0), std::aligned_alloc(alignment, alignment)}) {
      EXPECT_TRUE(IsAligned(block, alignment)) << alignment;
      std::free(block);
    }
    void* object = operator new[](5, std::align_val_t{alignment}, std::nothrow);
    EXPECT_TRUE(IsAligned(object, alignment)) << alignment;
    operator delete[](object, std::align_val_t{alignment});
  }
  for (void* block : {valloc(1), pvalloc(1)}) {
    EXPECT_TRUE(IsAligned(block, getpagesize()));
    std::free(block);
  }
}

TEST(UsableSize, CanBeFilledAndSurvivesRealloc) {
  EXPECT_EQ(malloc_usable_size(nullptr), 0);
  for (std::size_t size = 1; size < 4 << 20; size = size * 3 + 1) {
    auto* block = static_cast<char*>(Opaque(std::malloc(size)));
    const std::size_t usable = malloc_usable_size(block);
    EXPECT_GE(usable, size);
    std::memset(block, 'u', usable);
    auto* grown = static_cast<char*>(Opaque(std::realloc(block, 2 * usable)));
    EXPECT_TRUE(std::string(grown, usable) == std::string(usable, 'u')) << size;
    std::free(grown);
  }
}

TEST(New, CallsTheHandlerUntilItGivesUp) {
  static int calls = 0;
  const auto calls_by = [](auto allocate) {
    calls = 0;
    std::set_new_handler([] {
      if (++calls == 3) std::set_new_handler(nullptr);
    });
    allocate();
    return calls;
  };
  static constexpr std::align_val_t kAlignment{64};
  EXPECT_EQ(calls_by([] { EXPECT_THROW(Opaque(operator new(TooMuch())), std::bad_alloc); }), 3);
  EXPECT_EQ(calls_by([] { EXPECT_EQ(operator new[](TooMuch(), std::nothrow), nullptr); }), 3);
  EXPECT_EQ(
      calls_by([] { EXPECT_THROW(Opaque(operator new[](TooMuch(), kAlignment)), std::bad_alloc); }),
      3);
}

TEST(New, PassesOnWhatTheHandlerThrows) {
  struct Exhausted : std::bad_alloc {};
  std::set_new_handler([] { throw Exhausted(); });
  EXPECT_THROW(Opaque(operator new(TooMuch())), Exhausted);
  EXPECT_EQ(operator new(TooMuch(), std::nothrow), nullptr);
  std::set_new_handler(nullptr);
}

// The threads of this suite go on from test to test, through the checks in between.
class BusyThreads : public testing::TestWithParam<int> {
 protected:
  static void SetUpTestSuite() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    ASSERT_EQ(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN), 0);
    done = false;
    for (pthread_t& thread : threads) {
      ASSERT_EQ(pthread_create(&thread, &attributes, KeepErrnoOnSmallStack, nullptr), 0);
    }
    pthread_attr_destroy(&attributes);
  }

  static void TearDownTestSuite() {
    done = true;
    for (const pthread_t thread : threads) pthread_join(thread, nullptr);
    EXPECT_FALSE(errno_changed);
  }

  void TearDown() override { LeaveSurvivor(); }

 private:
  static void* KeepErrnoOnSmallStack(void* /*argument*/) {
    std::array<char, 2048> own_frame{};
    for (errno = EDOM; !done; errno_changed = errno_changed || errno != EDOM) {
      std::free(Opaque(std::malloc(1 + *Opaque(own_frame.data()))));
    }
    return nullptr;
  }

  static inline std::array<pthread_t, 2> threads;
  static inline std::atomic<bool> done;
  static inline std::atomic<bool> errno_changed;
};

// glibc passes this to every thread by the signal that a scan uses too.
TEST_P(BusyThreads, SetUserId) { EXPECT_EQ(setuid(getuid()), 0); }

int ExitStatusOf(pid_t child) {
  int status = -1;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST_P(BusyThreads, Vfork) {
  for (const char* program : {"/bin/sh", "/no/such/program"}) {
    // NOLINTNEXTLINE(bugprone-unsafe-functions,cert-msc*,clang-analyzer-security.*)
    const pid_t child = vfork();
    if (child == 0) {
      execl(program, program, "-c", "exit 7", nullptr);
      _exit(9);
    }
    EXPECT_EQ(ExitStatusOf(child), access(program, X_OK) == 0 ? 7 : 9);
  }
}

TEST_P(BusyThreads, Spawn) {
  std::array<std::string, 3> words{"sh", "-c", "exit 7"};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data()};
  pid_t child = 0;
  ASSERT_EQ(posix_spawnp(&child, "sh", nullptr, nullptr, arguments.data(), environ), 0);
  EXPECT_EQ(ExitStatusOf(child), 7);
  EXPECT_EQ(posix_spawn(&child, "/no/such/program", nullptr, nullptr, arguments.data(), environ),
            ENOENT);
}

INSTANTIATE_TEST_SUITE_P(Repeated, BusyThreads, testing::Range(0, 3));

using Wait = void (*)();
class Cancellation : public testing::TestWithParam<Wait> {};

TEST_P(Cancellation, UnwindsThroughTheCall) {
  struct Waiter {
    Wait wait;
    std::shared_ptr<int> held = std::make_shared<int>();
  } waiter{GetParam()};
  const auto hold_and_wait = [](void* argument) -> void* {
    const Waiter copy = *static_cast<Waiter*>(argument);
    for (;;) copy.wait();
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, nullptr, hold_and_wait, &waiter), 0);
  usleep(2000);
  pthread_cancel(thread);
  void* result = nullptr;
  pthread_join(thread, &result);
  EXPECT_EQ(result, PTHREAD_CANCELED);
  EXPECT_EQ(waiter.held.use_count(), 1);
  LeaveSurvivor();
}

void WaitForCondition() {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&mutex);
  pthread_cond_wait(&condition, &mutex);
}

void WaitForSemaphore() {
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  sem_wait(&semaphore);
}

// malloc is no cancellation point, though one is pending.
void AllocateUntilCancelled() {
  for (int count = 0; count < 1000; ++count) std::free(Opaque(std::malloc(50)));
  pthread_testcancel();
}

INSTANTIATE_TEST_SUITE_P(Calls, Cancellation,
                         testing::Values<Wait>([] { poll(nullptr, 0, -1); }, [] { pause(); },
                                               [] { sleep(100); }, WaitForCondition,
                                               WaitForSemaphore, AllocateUntilCancelled));

TEST(Exit, WhileThreadsAllocate) {
  for (int count = 0; count < 2; ++count) {
    std::thread([] {
      for (;; usleep(10)) std::free(Opaque(std::malloc(70)));
    }).detach();
  }
  LeaveSurvivor();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(0), testing::ExitedWithCode(0), "");
}

}  // namespace
