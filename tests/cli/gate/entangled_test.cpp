// Leaks that take more than one test, or more than one round.
#include <gtest/gtest.h>
#include <semaphore.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

// NOLINTBEGIN(clang-analyzer-*)
namespace {

sem_t wake;
sem_t done;
bool has_worker = false;
void* volatile kept = nullptr;

void Work() {
  sem_wait(&wake);
  kept = std::malloc(333);
  kept = nullptr;
  sem_post(&done);
}

// It leaks only if it comes second, which in the order of this file it does not.
TEST(Stray, Bystander) {
  if (!has_worker) return;
  has_worker = false;
  sem_post(&wake);
  sem_wait(&done);
  usleep(100'000);
}

TEST(Stray, LeftRunning) {
  has_worker = true;
  std::thread(Work).detach();
}

TEST(Later, Drops) { kept = nullptr; }
TEST(Later, Idles) {}
TEST(Later, Keeps) { kept = std::malloc(444); }

TEST(Rounds, LeaksInTheSecond) {
  static int rounds = 0;
  if (++rounds == 2) {
    EXPECT_NE(std::malloc(555), nullptr);
  }
}

TEST(Descriptor, DISABLED_IsLeftOpen) { EXPECT_GE(dup(0), 0); }

}  // namespace
// NOLINTEND(clang-analyzer-*)
