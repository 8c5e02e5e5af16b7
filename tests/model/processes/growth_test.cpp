#include "model/processes/growth.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

namespace leakgate::model {
namespace {

using Curve = std::function<double(double)>;  // Mebibytes, over a time from 0 to 1.

constexpr double kMebibyte = 1 << 20;

std::vector<Reading> Sampled(const Curve& curve, int count) {
  std::vector<Reading> readings;
  for (int i = 0; i < count; ++i) {
    const double time = static_cast<double>(i) / count;
    readings.push_back({100 * time, (200 + curve(time)) * kMebibyte});
  }
  return readings;
}

void ExpectShape(const char* name, const Curve& curve, std::string_view shape) {
  for (const int count : {60, 200, 3000}) {
    EXPECT_EQ(ShapeName(JudgeGrowth(Sampled(curve, count), kMebibyte).shape), shape)
        << name << ", " << count << " readings";
  }
}

double Saw(double teeth) { return teeth - std::floor(teeth); }

TEST(Growth, LeaksGrow) {
  ExpectShape(
      "line", [](double t) { return 40 * t; }, "steady");
  ExpectShape(
      "faster and faster", [](double t) { return 40 * t * t; }, "steady");
  ExpectShape(
      "slow, after a large start-up", [](double t) { return std::min(t, 0.3) * 3000 + 8 * t; },
      "steady");
  ExpectShape(
      "starts late", [](double t) { return std::max(t - 0.6, 0.0) * 50; }, "steady");
  ExpectShape(
      "under an early spike", [](double t) { return t < 0.1 ? 500 : 40 * t; }, "steady");
  for (const double steps : {4, 6, 12})
    ExpectShape(
        "stairs", [=](double t) { return 8 * std::floor(steps * t); }, "steps");
  ExpectShape(
      "doubling", [](double t) { return std::exp2(std::floor(std::log2(1 + 100 * t))); }, "steps");
  EXPECT_NEAR(JudgeGrowth(Sampled([](double t) { return 40 * t; }, 100), kMebibyte).per_second,
              0.4 * kMebibyte, 1);
}

TEST(Growth, ALeakShowsUnderAGarbageCollectorsSaw) {
  for (int tenths = 50; tenths < 300; tenths += 7) {
    const double teeth = tenths / 10.0;
    EXPECT_TRUE(JudgeGrowth(Sampled([=](double t) { return 50 * Saw(teeth * t) + 100 * t; }, 500),
                            kMebibyte)
                    .grows())
        << teeth;
  }
}

TEST(Growth, CachesLevelOff) {
  for (const double end : {0.05, 0.3, 0.5, 0.7})
    ExpectShape(
        "ramp", [=](double t) { return 100 * std::min(t, end); }, "levelled");
  ExpectShape(
      "saturation", [](double t) { return 100 * (1 - std::exp(-5 * t)); }, "levelled");
  ExpectShape(
      "one step", [](double t) { return t < 0.5 ? 0 : 50; }, "levelled");
  ExpectShape(
      "early stairs", [](double t) { return 8 * std::floor(10 * std::min(t, 0.5)); }, "levelled");
}

TEST(Growth, TooLittleOrTooLateIsNoGrowth) {
  ExpectShape(
      "constant", [](double) { return 0; }, "flat");
  ExpectShape(
      "falling", [](double t) { return -50 * t; }, "flat");
  ExpectShape(
      "under the threshold", [](double t) { return 0.9 * t; }, "flat");
  ExpectShape(
      "spike", [](double t) { return t > 0.4 && t < 0.6 ? 90 : 0; }, "flat");
  ExpectShape(
      "late step", [](double t) { return t < 0.95 ? 0 : 50; }, "unsettled");
  EXPECT_EQ(JudgeGrowth(Sampled([](double t) { return 40 * t; }, 9), 1).shape, Shape::kTooShort);
}

TEST(Growth, SawsWavesAndNoiseNeverGrow) {
  for (int tenths = 16; tenths < 200; ++tenths) {
    const double teeth = tenths / 10.0;
    EXPECT_FALSE(
        JudgeGrowth(Sampled([=](double t) { return 50 * Saw(teeth * t); }, 300), kMebibyte).grows())
        << teeth;
    EXPECT_FALSE(
        JudgeGrowth(Sampled([=](double t) { return 50 * std::sin(teeth * t * 6.28); }, 300),
                    kMebibyte)
            .grows())
        << teeth;
  }
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    const Curve noise = [&](double) { return static_cast<double>(random() % 50); };
    EXPECT_FALSE(JudgeGrowth(Sampled(noise, 40 + round / 5), kMebibyte).grows()) << round;
  }
}

}  // namespace
}  // namespace leakgate::model
