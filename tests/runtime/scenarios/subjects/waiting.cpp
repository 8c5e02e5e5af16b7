// Threads that must not notice the checks that go on beside them.
#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csetjmp>
#include <csignal>
#include <fstream>
#include <functional>
#include <leakgate/gtest.hpp>
#include <map>
#include <thread>
#include <vector>

#include "runtime/platform/system_call.hpp"

namespace {

using leakgate::runtime::SystemCall;
using std::chrono::milliseconds;
using std::chrono::steady_clock;

// A leak makes the check stop every thread and scan everything. This one is small, because in one
// case the scan reads millions of random words, of which one could point into a large block.
void StopEveryThread() {
  EXPECT_NONFATAL_FAILURE(EXPECT_NO_LEAKS(static_cast<void>(new char[5])), "Leaked 5 bytes");
}

timespec In(long wait) {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  time.tv_nsec += wait * 1'000'000;
  return {time.tv_sec + time.tv_nsec / 1'000'000'000, time.tv_nsec % 1'000'000'000};
}

// Each waits for so many milliseconds, and says whether the call ended as it should.
std::map<std::string, std::function<bool(int)>> Waits() {
  const auto span = [](int wait) { return timespec{0, wait * 1'000'000L}; };
  return {
      {"poll", [](int wait) { return poll(nullptr, 0, wait) == 0; }},
      {"usleep", [](int wait) { return usleep(wait * 1000) == 0; }},
      {"syscall",
       [=](int wait) {
         const timespec time = span(wait);
         return syscall(SYS_nanosleep, &time, nullptr) == 0;
       }},
      {"select",
       [](int wait) {
         timeval time{0, wait * 1000L};
         return select(0, nullptr, nullptr, nullptr, &time) == 0;
       }},
      {"epoll_wait",
       [](int wait) {
         static const int poller = epoll_create1(0);
         epoll_event event{};
         return epoll_wait(poller, &event, 1, wait) == 0;
       }},
      {"sigtimedwait for every signal",
       [=](int wait) {
         sigset_t all;
         sigfillset(&all);
         const timespec time = span(wait);
         return sigtimedwait(&all, nullptr, &time) == -1 && errno == EAGAIN;
       }},
      {"sem_timedwait",
       [](int wait) {
         sem_t never;
         sem_init(&never, 0, 0);
         const timespec time = In(wait);
         return sem_timedwait(&never, &time) == -1 && errno == ETIMEDOUT;
       }},
      {"read from a socket with a time limit",
       [](int wait) {
         int ends[2];
         socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
         // The kernel counts this limit in ticks, and can be one early.
         const timeval time{0, (wait + 10) * 1000L};
         setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &time, sizeof(time));
         char byte = 0;
         const bool timed_out = read(ends[0], &byte, 1) == -1 && errno == EAGAIN;
         return close(ends[0]) == 0 && close(ends[1]) == 0 && timed_out;
       }},
  };
}

class Waiting : public testing::TestWithParam<int> {};
// A short wait is entered and left all the time, which is when a signal could slip in.
INSTANTIATE_TEST_SUITE_P(, Waiting, testing::Values(1, 150));

TEST_P(Waiting, NoCallReturnsEarly) {
  std::atomic<bool> done = false;
  std::vector<std::thread> threads;
  for (const auto& entry : Waits()) {
    threads.emplace_back([&done, entry, wait = GetParam()] {
      while (!done) {
        const auto start = steady_clock::now();
        ASSERT_TRUE(entry.second(wait)) << entry.first << ", errno " << errno;
        ASSERT_GE(steady_clock::now() - start, milliseconds(wait)) << entry.first;
      }
    });
  }
  for (int check = 0; check < 100; ++check) StopEveryThread();
  done = true;
  for (std::thread& thread : threads) thread.join();
}

void WaitUntilBlocked(const std::atomic<pid_t>& tid) {
  for (std::string state; state.empty() || state == "running"; std::this_thread::yield()) {
    state.clear();
    std::ifstream("/proc/self/task/" + std::to_string(tid) + "/syscall") >> state;
  }
}

TEST(Unnoticed, ByALongWrite) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  std::string text(1 << 20, 'x');
  std::thread writer([&, copy = text] {
    EXPECT_EQ(write(ends[1], copy.data(), copy.size()), static_cast<ssize_t>(copy.size()));
    close(ends[1]);
  });
  do {
    StopEveryThread();
  } while (read(ends[0], text.data(), text.size()) > 0);
  writer.join();
}

TEST(Unnoticed, ByACallThatWorksLongInTheKernel) {
  std::atomic<bool> done = false;
  std::thread reader([&done] {
    std::string bytes(16 << 20, '\0');
    for (int call = 0; call < 5; ++call) {
      EXPECT_EQ(getrandom(bytes.data(), bytes.size(), 0), static_cast<ssize_t>(bytes.size()));
    }
    done = true;
  });
  while (!done) StopEveryThread();
  reader.join();
}

TEST(Unnoticed, ByACallThatNoHookSees) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  std::atomic<pid_t> tid = 0;
  std::thread waiter([&] {
    pollfd input{ends[0], POLLIN, 0};
    tid = gettid();
    EXPECT_EQ(SystemCall(SYS_ppoll, &input, 1, nullptr, nullptr, 0), 1);
  });
  for (int check = 0; check < 5; ++check) {
    WaitUntilBlocked(tid);
    StopEveryThread();
  }
  EXPECT_EQ(write(ends[1], "x", 1), 1);
  waiter.join();
}

TEST(Unnoticed, ByTheProgramsSignalHandlers) {
  static std::atomic<int> signals = 0;
  for (int signal = 1; signal < NSIG; ++signal) {
    if (signal != SIGSEGV && signal != SIGABRT) std::signal(signal, [](int) { ++signals; });
  }
  std::atomic<bool> done = false;
  std::thread busy([&done] {
    while (!done) std::this_thread::yield();
  });
  StopEveryThread();
  done = true;
  busy.join();
  EXPECT_EQ(signals, 0);
}

TEST(Unnoticed, ByAThreadThatJumpedOutOfACall) {
  static sigjmp_buf target;
  static std::atomic<int> stage = 0;
  std::signal(SIGUSR1, [](int) { siglongjmp(target, 1); });
  std::atomic<pid_t> tid = 0;
  std::thread jumper([&tid] {
    if (sigsetjmp(target, 1) == 0) {
      tid = gettid();
      pause();
    }
    for (stage = 1; stage == 1;) {
    }
  });
  WaitUntilBlocked(tid);
  pthread_kill(jumper.native_handle(), SIGUSR1);
  while (stage == 0) std::this_thread::yield();
  StopEveryThread();
  stage = 2;
  jumper.join();
}

// The signal comes while the stop signal holds the thread, which has left its call to be repeated.
TEST(Unnoticed, ByACallThatASignalShouldInterrupt) {
  static std::atomic<pid_t> tid;
  static std::atomic<int> error;
  struct sigaction action {};
  action.sa_handler = [](int) {};
  sigaction(SIGUSR2, &action, nullptr);
  const pid_t child = fork();
  if (child == 0) _exit(static_cast<int>(sleep(3)));
  tid = error = 0;
  std::thread waiter([child] {
    tid = gettid();
    error = waitpid(child, nullptr, 0) == -1 ? errno : -1;
  });
  WaitUntilBlocked(tid);
  // Another process, since no thread of this one runs during a scan.
  const std::string status = "/proc/" + std::to_string(tid) + "/status";
  const pid_t sender = fork();
  if (sender == 0) {
    for (std::string word; word != "fffffffffffbfeff";) {
      for (std::ifstream text(status); text >> word && word != "fffffffffffbfeff";) continue;
    }
    _exit(tgkill(getppid(), tid, SIGUSR2));
  }
  const std::vector<void*> long_to_scan(8 << 20, &error);
  while (waitpid(sender, nullptr, WNOHANG) == 0 && error == 0) StopEveryThread();
  waiter.join();
  EXPECT_EQ(error, EINTR);
  for (const pid_t process : {child, sender}) kill(process, SIGKILL);
}

// It blocks even the signals that the C library keeps for itself.
class Deaf : public testing::Test {
 protected:
  static void StartThread(void (*work)()) {
    static std::atomic<bool> deaf;
    deaf = false;
    std::thread([work] {
      pthread_setname_np(pthread_self(), "deaf");
      const std::uint64_t all = ~std::uint64_t{0};
      SystemCall(SYS_rt_sigprocmask, SIG_BLOCK, &all, nullptr, sizeof(all));
      for (deaf = true;;) work();
    }).detach();
    while (!deaf) std::this_thread::yield();
  }
  static void Spin() { sched_yield(); }
};

TEST_F(Deaf, SpinsBesideACleanTest) {
  StartThread(Spin);
  static const std::string cache(100, 'x');
}

TEST_F(Deaf, SpinsBesideALeak) {
  StartThread(Spin);
  EXPECT_NE(new int[4], nullptr);
}

#ifdef __x86_64__
TEST_F(Deaf, SleepsWithABlockInARegister) {
  static std::atomic<pid_t> tid = 0;
  static std::uintptr_t hidden = ~reinterpret_cast<std::uintptr_t>(new int[4]);
  StartThread([] {
    epoll_event event{};
    long result = SYS_epoll_wait;
    tid = gettid();
    asm volatile("mov %1, %%rbx\n not %%rbx\n mov $-1, %%r10\n syscall"
                 : "+a"(result)
                 : "m"(hidden), "D"(epoll_create1(0)), "S"(&event), "d"(1)
                 : "rbx", "rcx", "r10", "r11", "memory");
    ADD_FAILURE() << "the call has returned " << result;
  });
  WaitUntilBlocked(tid);
}
#endif

TEST_F(Deaf, SleepsBesideALeak) {
  StartThread([] { SystemCall(SYS_ppoll, nullptr, 0, nullptr, nullptr, 0); });
  EXPECT_NE(new int[4], nullptr);
}

}  // namespace
