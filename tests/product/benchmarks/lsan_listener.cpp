// The peer to beat: LeakSanitizer asked for a verdict after each test.
#include <gtest/gtest.h>

// Declared here, since not every compiler's package has <sanitizer/lsan_interface.h>.
extern "C" int __lsan_do_recoverable_leak_check();  // NOLINT(bugprone-reserved-identifier)

namespace {

class CheckAfterEachTest : public testing::EmptyTestEventListener {
 public:
  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    EXPECT_EQ(__lsan_do_recoverable_leak_check(), 0);
  }
};

[[gnu::constructor]] void AppendListener() {
  testing::UnitTest::GetInstance()->listeners().Append(new CheckAfterEachTest);
}

}  // namespace
