#include "model/values/byte_size.hpp"

#include <gtest/gtest.h>

#include <cstdint>

#include "model/values/kind.hpp"

namespace leakgate::model {
namespace {

TEST(ByteSize, TakesUnitsAndFractions) {
  for (const char* text : {"4096", "4K", "4k", "4KiB", "4KB", " 4 KiB ", "4096B", "4.0K"}) {
    EXPECT_EQ(ParseByteSize(text), 4096) << text;
  }
  EXPECT_EQ(ParseByteSize("1.5MiB"), 1572864);
  EXPECT_EQ(ParseByteSize("0.1K"), 102);
  EXPECT_EQ(ParseByteSize("18446744073709551615"), UINT64_MAX);
}

TEST(ByteSize, RefusesTheRest) {
  for (const char* text : {"", "K", "-1", "1.5", "1.K", "4X", "4Ki", "1e3", "0x10", "1,024", "4KK",
                           "18446744073709551616", "16777216T"}) {
    EXPECT_EQ(ParseByteSize(text), std::nullopt) << text;
  }
}

TEST(ByteSize, FormatsForPeople) {
  EXPECT_EQ(FormatCount(999), "999");
  EXPECT_EQ(FormatCount(1234567), "1,234,567");
  EXPECT_EQ(FormatAmount(Kind::kLost, {7232, 9}), "7,232 bytes in 9 blocks");
  EXPECT_EQ(FormatAmount(Kind::kLost, {1, 1}), "1 byte in 1 block");
  EXPECT_EQ(FormatAmount(Kind::kFd, {0, 2}), "2 descriptors");
}

}  // namespace
}  // namespace leakgate::model
