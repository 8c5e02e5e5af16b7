#include "releases.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>

int IsReleaseRemoved(int release, const void* pointer, const char* function) {
  static const char* const removed = std::getenv("REMOVED_RELEASE");
  if (removed != nullptr) {
    if (release != std::strtol(removed, nullptr, 10)) return 0;
    // Whether a test reaches a release can depend on a race, so the first time leaves a file.
    static std::atomic<bool> is_reached{false};
    if (pointer != nullptr && !is_reached.exchange(true)) close(creat("reached", S_IRUSR));
    return 1;
  }

  // The failure for this block shows who calls the release.
  static const char* const marked = std::getenv("MARKED_RELEASE");
  if (marked != nullptr) {
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc)
    if (release == std::strtol(marked, nullptr, 10)) asm volatile("" : : "r"(std::malloc(1)));
    return 0;
  }

  // With none removed, it lists the tests that reach each release with something to release.
  static std::array<std::atomic<const testing::TestInfo*>, 4096> last_tests{};
  const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
  if (pointer != nullptr && test != nullptr && last_tests.at(release).exchange(test) != test) {
    std::printf("\nreaches\t%d\t%s.%s\t%s\n", release, test->test_suite_name(), test->name(),
                function);
  }
  return 0;
}
