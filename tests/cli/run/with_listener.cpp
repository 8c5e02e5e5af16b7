#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

TEST(Listener, Leaks) {
  EXPECT_NE(std::malloc(48), nullptr);  // NOLINT(clang-analyzer-unix.Malloc)
}

TEST(Listener, Forks) {
  if (std::getenv("CHILD_LEAKS") == nullptr) return;
  if (fork() == 0) {
    std::thread([] { EXPECT_NE(std::malloc(96), nullptr); }).join();  // NOLINT(clang-analyzer-*)
    _exit(0);
  }
  EXPECT_GT(wait(nullptr), 0);
}

TEST(Listener, Dies) { EXPECT_DEATH(std::abort(), ""); }
