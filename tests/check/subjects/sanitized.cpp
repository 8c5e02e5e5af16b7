// What a team that has used LeakSanitizer has in its code, and what moving.md has it write.
#include <cstdint>
#include <cstdlib>
#include <leakgate/annotations.hpp>

#include "product/conformance/expect.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void __lsan_do_leak_check();
int __lsan_do_recoverable_leak_check();
int __lsan_is_turned_off() { return std::getenv("TURN_OFF") != nullptr ? 1 : 0; }
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

std::uintptr_t Hide() { return ~reinterpret_cast<std::uintptr_t>(std::malloc(77)); }

// Over the dead frames, which may still have the pointer.
void ClearStack() {
  std::array<char, 4096> dead{};
  explicit_bzero(dead.data(), dead.size());
}

TEST(Check, Recovers) {
  EXPECT_EQ(__lsan_do_recoverable_leak_check(), 0);
  const std::uintptr_t hidden = Hide();
  ClearStack();
  EXPECT_EQ(__lsan_do_recoverable_leak_check(), 1);
  std::free(reinterpret_cast<void*>(~hidden));  // NOLINT(performance-no-int-to-ptr)
  EXPECT_EQ(__lsan_do_recoverable_leak_check(), 0);
}

TEST(Check, LeavesTheVerdictToTheTest) {
  Hide();
  ClearStack();
  EXPECT_EQ(__lsan_do_recoverable_leak_check(), 1);
}

TEST(Check, EndsTheProgram) {
  Hide();
  ClearStack();
  __lsan_do_leak_check();
}

TEST(Check, CountsOnlyOnce) {
  __lsan_do_leak_check();
  Hide();
  ClearStack();
  __lsan_do_leak_check();
}

TEST(Plain, Leaks) { Hide(); }

TEST(Annotated, ForLeakgate) {
  leakgate::IgnoreObject(std::malloc(10));
  const leakgate::ScopedIgnore ignore;
  Hide();
}

}  // namespace
