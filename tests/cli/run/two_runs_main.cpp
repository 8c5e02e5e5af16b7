#include <gtest/gtest.h>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const std::string filter = GTEST_FLAG_GET(filter);
  GTEST_FLAG_SET(filter, "Plain.Clean");
  const int first = RUN_ALL_TESTS();
  SUCCEED();
  GTEST_FLAG_SET(filter, filter);
  return first | RUN_ALL_TESTS();
}
