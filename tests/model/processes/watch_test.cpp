#include "model/processes/watch.hpp"

#include <gtest/gtest.h>

#include <cstdint>

namespace leakgate::model {
namespace {

TEST(Watch, ALongHistoryStaysSmallAndFreeingAtExitHidesNoGrowth) {
  WatchedProcess process;
  process.ended = true;
  for (std::uint64_t second = 0; second < 100'000; ++second) {
    process.history.Add(
        {static_cast<double>(second), {second < 99'000 ? second * 1000 : 0, 1, 1, 1}});
  }
  EXPECT_LE(process.history.samples().size(), 8192U);
  EXPECT_GT(process.history.samples().back().seconds, 99'900);
  Judge(process, {});
  EXPECT_EQ(process.growth[0].shape, Shape::kSteady);
  EXPECT_EQ(process.growth[1].shape, Shape::kFlat);
  EXPECT_EQ(process.growth[4].shape, Shape::kTooShort);
}

}  // namespace
}  // namespace leakgate::model
