#include <gtest/gtest.h>
#if defined(LEAKGATE_WITH_GMOCK) && LEAKGATE_WITH_GMOCK
#include <gmock/gmock.h>
#endif

#include <leakgate/gtest.hpp>

// Weak, because a program that links GTest::gtest_main may have a main of its own as well.
// gtest_auto.cpp then installs the listener. Outside Linux, a static library has that effect.
LEAKGATE_WEAK int main(int argc, char** argv) {
#if defined(LEAKGATE_WITH_GMOCK) && LEAKGATE_WITH_GMOCK
  testing::InitGoogleMock(&argc, argv);
#else
  testing::InitGoogleTest(&argc, argv);
#endif
  leakgate::Install(&argc, argv);
  return RUN_ALL_TESTS();
}
