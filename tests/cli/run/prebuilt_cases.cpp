// A GoogleTest program that knows nothing of leakgate. It is linked both with and without it.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

void* volatile held = nullptr;

[[gnu::noinline]] void Allocate(std::size_t bytes) { held = std::malloc(bytes); }

// On a thread of its own, so that a child that exits right away has no stale pointer on its stack.
void Lose(std::size_t bytes) {
  pthread_t thread{};
  const auto lose = [](void* size) -> void* {
    Allocate(*static_cast<std::size_t*>(size));
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, nullptr, lose, &bytes), 0);
  pthread_join(thread, nullptr);
  held = nullptr;
}

void Drop(std::size_t bytes) {
  Allocate(bytes);
  held = nullptr;
}

TEST(Plain, Clean) { SUCCEED() << std::string(100, 's'); }
TEST(Plain, Leaks) { Drop(48); }
TEST(Plain, Skips) { GTEST_SKIP() << "100% sure & a=b"; }

TEST(Failing, LeaksToo) {
  Drop(49);
  FAIL();
}

TEST(Statics, DropABlock) {
  static std::vector<void*> registry;
  registry.push_back(std::malloc(47));
}

TEST(Ending, Exits) { _exit(0); }
TEST(Ending, Crashes) { std::raise(SIGKILL); }

TEST(Descriptors, AreClosedAndReused) {
  for (int descriptor = 3; descriptor < 64; ++descriptor) close(descriptor);
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  std::array<char, 8> bytes{};
  ASSERT_EQ(write(ends[1], "text", 4), 4);
  EXPECT_EQ(read(ends[0], bytes.data(), bytes.size()), 4);
}

class SetUpLeaks : public testing::Test {
 protected:
  static void SetUpTestSuite() { Drop(50); }
};
TEST_F(SetUpLeaks, Passes) {}

TEST(Later, Keeps) { Allocate(51); }
TEST(Later, Drops) { held = nullptr; }

template <typename Work>
pid_t Fork(Work work) {
  const pid_t child = fork();
  if (child == 0) {
    work();
    _exit(0);
  }
  return child;
}

void Await(pid_t child) { EXPECT_EQ(waitpid(child, nullptr, 0), child); }

TEST(Descriptors, OfAChildCarryWhatLooksLikeAnEvent) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const std::string line = "event=ready\n";
  constexpr int kTried = 8;
  Await(Fork([&] {
    const int kept = fcntl(ends[1], F_DUPFD, 100);
    for (int number = 3; number < 3 + kTried; ++number) {
      if (dup2(kept, number) < 0 || write(number, line.data(), line.size()) < 0) return;
    }
  }));
  close(ends[1]);
  std::array<char, 256> bytes{};
  EXPECT_EQ(read(ends[0], bytes.data(), bytes.size()), static_cast<ssize_t>(kTried * line.size()));
  close(ends[0]);
}

TEST(Fork, Leaks) {
  Await(Fork([] { Lose(60); }));
}

TEST(Fork, LeaksAndCallsExit) {
  std::fflush(nullptr);
  Await(Fork([] {
    Lose(61);
    std::exit(0);
  }));
}

TEST(Fork, IsClean) {
  Await(Fork([] { Allocate(62); }));
}

TEST(Fork, IsKilled) {
  Await(Fork([] { std::raise(SIGKILL); }));
}

TEST(Fork, LeaksWhileErrorsAreCaptured) {
  testing::internal::CaptureStderr();
  Await(Fork([] { Lose(63); }));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Fork, DiesInDeathTests) {
  for (const char* style : {"fast", "threadsafe"}) {
    GTEST_FLAG_SET(death_test_style, style);
    EXPECT_EXIT((Lose(64), std::exit(3)), testing::ExitedWithCode(3), "");
    EXPECT_DEATH(std::abort(), "");
  }
}

pid_t waiting_child = 0;
std::array<int, 2> go_on{};

TEST(Outliving, Starts) {
  ASSERT_EQ(pipe(go_on.data()), 0);
  waiting_child = Fork([] {
    char byte = 0;
    if (read(go_on[0], &byte, 1) == 1) Lose(65);
  });
}

TEST(Outliving, Ends) {
  ASSERT_EQ(write(go_on[1], "x", 1), 1);
  Await(waiting_child);
}

// The variable HELPER names a program that loses as many bytes as its argument says.
TEST(Helper, ThroughShell) {
  // NOLINTNEXTLINE(cert-env33-c, bugprone-command-processor)
  EXPECT_NE(std::system("\"$HELPER\" 70"), -1);
}

TEST(Helper, WithoutEnvironment) {
  std::string bytes = "71";
  const std::array<char*, 3> arguments{std::getenv("HELPER"), bytes.data(), nullptr};
  ASSERT_NE(arguments[0], nullptr);
  const std::array<char*, 1> none{};
  pid_t child = 0;
  ASSERT_EQ(posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), none.data()), 0);
  Await(child);
}

}  // namespace
