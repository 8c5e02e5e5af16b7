#include <gtest/gtest.h>

#include <cstdio>

namespace {

class Witness : public testing::EmptyTestEventListener {
 public:
  void OnTestProgramStart(const testing::UnitTest& /*run*/) override {
    std::puts("witness: start");
  }
  void OnTestEnd(const testing::TestInfo& test) override {
    std::printf("witness: %s %s\n", test.name(), test.result()->Failed() ? "failed" : "passed");
  }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new Witness);
  testing::UnitTest::GetInstance()->listeners().Append(new Witness);
  const std::string filter = GTEST_FLAG_GET(filter);
  GTEST_FLAG_SET(filter, "Plain.Clean");
  const int first = RUN_ALL_TESTS();
  SUCCEED();
  GTEST_FLAG_SET(filter, filter);
  return first | RUN_ALL_TESTS();
}
