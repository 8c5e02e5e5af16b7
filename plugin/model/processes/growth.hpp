// Decides for `leakgate watch` whether a series of readings, such as resident memory, keeps
// growing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace leakgate::model {

struct Reading {
  double seconds = 0;
  double value = 0;
};

enum class Shape : std::uint8_t {
  kTooShort,
  kFlat,       // It may swing, but it comes back.
  kLevelled,   // It rose, and stopped.
  kUnsettled,  // It rose near the end: too late to tell whether it goes on.
  kSteady,
  kSteps,
  // Only on a JVM.
  kOverhead,     // It rose by no more than the JVM's own work explains.
  kSplit,        // A total whose parts are judged in its place.
  kUncollected,  // The heap was collected too seldom to tell.
};

constexpr std::size_t kFewestReadings = 10;

struct Growth {
  Shape shape = Shape::kTooShort;
  double per_second = 0;  // For kSteady and kSteps.
  double settled_at = 0;  // For kLevelled, in seconds.

  [[nodiscard]] bool grows() const { return shape == Shape::kSteady || shape == Shape::kSteps; }
};

// Classifies readings over time by their floor: at each moment, the lowest reading from then on.
// Memory that a cache or a garbage collector later gives back therefore does not count. Nor does a
// rise of less than `least_rise`.
Growth JudgeGrowth(const std::vector<Reading>& readings, double least_rise);

// "too_short", "flat", "levelled", "unsettled", "steady", "steps" and so on
std::string_view ShapeName(Shape shape);

}  // namespace leakgate::model
