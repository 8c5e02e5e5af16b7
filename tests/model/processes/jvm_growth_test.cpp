#include <gtest/gtest.h>

#include <cstdint>
#include <functional>

#include "model/processes/watch.hpp"

namespace leakgate::model {
namespace {

constexpr std::uint64_t kMega = 1U << 20U;

// A JVM that collects each second, and whose totals rise as it touches more of its heap.
WatchedProcess JudgedJvm(const std::function<void(std::uint64_t, WatchSample&)>& change,
                         const WatchLimits& limits = {}) {
  WatchedProcess process;
  for (std::uint64_t second = 0; second < 100; ++second) {
    const std::uint64_t touched = second * kMega;
    WatchSample sample{static_cast<double>(second), {touched, touched, 1, 20, 5, 1, 500, 0, 1}};
    sample.jvm.collections = second;
    sample.jvm.touched_heap_bytes = touched;
    change(second, sample);
    process.history.Add(sample);
  }
  Judge(process, limits);
  return process;
}

TEST(JvmGrowth, WarmingUpIsNoGrowthUnlessATotalIsAskedFor) {
  const auto warm_up = [](std::uint64_t second, WatchSample& sample) {
    sample.jvm.code_bytes = second * kMega / 20;
    sample.values[kNative] = second * kMega / 4;
    sample.values[kThreads] = 20 + second / 10;
  };
  for (const Growth& growth : JudgedJvm(warm_up).growth) EXPECT_FALSE(growth.grows());
  EXPECT_EQ(JudgedJvm(warm_up).growth[kNative].shape, Shape::kOverhead);
  WatchLimits limits;
  limits.is_named[kPrivate] = true;
  EXPECT_TRUE(JudgedJvm(warm_up, limits).growth[kPrivate].grows());
}

TEST(JvmGrowth, NativeMemoryGrowsIfTheJvmsWorkDoesNotExplainIt) {
  const auto written = [](std::uint64_t second, WatchSample& sample) {
    sample.values[kNative] = second * kMega / 4;
  };
  EXPECT_TRUE(JudgedJvm(written).growth[kNative].grows());
  const auto unwritten = [](std::uint64_t second, WatchSample& sample) {
    sample.values[kVirtual] = second * 10 * kMega;
  };
  EXPECT_TRUE(JudgedJvm(unwritten).growth[kVirtual].grows());
}

TEST(JvmGrowth, AHeapThatFillsWithNoCollectionIsNotCalledFlat) {
  const auto heap_with = [](std::uint64_t eden_rate, std::uint64_t touching_rate) {
    const auto fill = [=](std::uint64_t second, WatchSample& sample) {
      sample.jvm.collections = 0;
      sample.jvm.eden_bytes = second * eden_rate;
      sample.jvm.touched_heap_bytes = second * touching_rate;
    };
    return JudgedJvm(fill).growth[kJavaHeap].shape;
  };
  EXPECT_EQ(heap_with(kMega, 0), Shape::kUncollected);
  EXPECT_EQ(heap_with(0, kMega), Shape::kUncollected);
  EXPECT_EQ(heap_with(0, 0), Shape::kFlat);
}

}  // namespace
}  // namespace leakgate::model
