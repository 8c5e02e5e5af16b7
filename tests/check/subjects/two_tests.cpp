#include <gtest/gtest.h>

#include <cstdint>
#include <leakgate/assertions.hpp>
#include <string>
#include <thread>

namespace {

TEST(Two, Clean) {
  std::string text;
  EXPECT_NO_LEAKS(std::thread([&text] { text.assign(100, 'x'); }).join());
  EXPECT_EQ(text.size(), 100U);
}

// Were the heap within the range of an int, this number would pass for a pointer.
TEST(Two, Leaks) {
  static volatile std::uint64_t checksum = 0;
  checksum = reinterpret_cast<std::uintptr_t>(new int[25]) & 0xFFFFFFFF;
  EXPECT_NE(checksum, 1U);
}

}  // namespace
