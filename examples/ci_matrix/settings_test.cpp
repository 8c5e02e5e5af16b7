#include "settings.hpp"

#include <gtest/gtest.h>

#include <leakgate/assertions.hpp>

TEST(Settings, HaveValues) { EXPECT_EQ(ValueOf("colour=blue"), "blue"); }

TEST(Settings, MayBeComments) { EXPECT_TRUE(IsComment("  # colour=red")); }

// Where leakgate stands aside, the statement runs once and the assertion holds.
TEST(Settings, AreCheapToRead) { EXPECT_PEAK_BYTES_LE(64, ValueOf("size=9")); }
