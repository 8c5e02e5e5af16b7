#include "model/processes/growth.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace leakgate::model {
namespace {

using Readings = std::vector<Reading>;

double Duration(const Readings& readings) {
  return readings.back().seconds - readings.front().seconds;
}

double Rise(const Readings& readings) { return readings.back().value - readings.front().value; }

// The readings after the first `share` of the duration: 0.5 gives the second half.
Readings From(const Readings& readings, double share) {
  const double start = readings.front().seconds + share * Duration(readings);
  return {std::find_if(readings.begin(), readings.end() - 1,
                       [&](const Reading& reading) { return reading.seconds >= start; }),
          readings.end()};
}

Readings FloorOf(Readings readings) {
  for (std::size_t i = readings.size() - 1; i-- > 0;) {
    readings[i].value = std::min(readings[i].value, readings[i + 1].value);
  }
  return readings;
}

// The deepest fall from an earlier peak.
double Swing(const Readings& readings) {
  double peak = 0;
  double swing = 0;
  for (const Reading& reading : readings) {
    peak = std::max(peak, reading.value);
    swing = std::max(swing, peak - reading.value);
  }
  return swing;
}

// In a sawtooth, the last tooth raises the floor only because the watch ended before the next fall.
// So cut the readings at their last trough, unless they end well above their usual swing.
Readings WithoutLastTooth(Readings readings, double least_rise) {
  const Readings late = From(readings, 0.3);
  const double swing = Swing(late);
  if (swing < least_rise) return readings;
  double peak = 0;
  const Reading* trough = &late.back();
  bool is_falling = false;
  for (const Reading& reading : late) {
    is_falling = is_falling && reading.value <= trough->value;
    if (is_falling || peak - reading.value >= swing / 2) {
      trough = &reading;
      peak = reading.value;
      is_falling = true;
    }
    peak = std::max(peak, reading.value);
  }
  if (late.back().value - trough->value > 1.5 * swing) return readings;
  readings.resize(readings.size() - (&late.back() - trough));
  return readings;
}

// The time at which the floor had completed `share` of its total rise.
double TimeOfShare(const Readings& floor, double share) {
  const double level = floor.front().value + share * Rise(floor);
  return std::find_if(floor.begin(), floor.end() - 1,
                      [&](const Reading& reading) { return reading.value >= level; })
      ->seconds;
}

// Whether the rise is spread over the time, in three steps or more, and has not paused at the end
// for much longer than it paused before.
bool KeepsRising(const Readings& floor) {
  constexpr int kParts = 20;
  double longest_pause = 0;
  for (int part = 1; part < kParts - 1; ++part) {
    longest_pause = std::max(longest_pause, TimeOfShare(floor, (part + 1.0) / kParts) -
                                                TimeOfShare(floor, 1.0 * part / kParts));
  }
  const double last_rise = TimeOfShare(floor, 1 - 1.0 / kParts);
  const double spread = last_rise - TimeOfShare(floor, 1.0 / kParts);
  const double final_pause = floor.back().seconds - last_rise;
  return spread >= 0.4 * Duration(floor) && longest_pause <= 0.75 * spread &&
         final_pause <= std::max(2 * longest_pause, 0.2 * Duration(floor));
}

// Tells a leak that follows a long start-up from the tail of that start-up, whose rise slows down.
bool KeepsItsPace(const Readings& floor) { return Rise(From(floor, 0.5)) >= 0.35 * Rise(floor); }

// Whether more than half of the time is spent on plateaus that a plot would show.
bool HasSteps(const Readings& floor) {
  const double shortest =
      Duration(floor) * std::max(1.0 / 25, 2.0 / static_cast<double>(floor.size()));
  double on_plateaus = 0;
  const Reading* start = &floor.front();
  for (const Reading& reading : floor) {
    if (reading.value - start->value <= Rise(floor) / 100 && &reading != &floor.back()) continue;
    if (reading.seconds - start->seconds > shortest)
      on_plateaus += reading.seconds - start->seconds;
    start = &reading;
  }
  return on_plateaus > Duration(floor) / 2;
}

std::optional<Growth> GrowthOf(const Readings& floor, double least_rise) {
  if (Rise(floor) < least_rise || !KeepsRising(floor)) return std::nullopt;
  const double wait = (TimeOfShare(floor, 0.01) - floor.front().seconds) / Duration(floor);
  return Growth{HasSteps(From(floor, wait)) ? Shape::kSteps : Shape::kSteady,
                Rise(floor) / Duration(floor), 0};
}

}  // namespace

Growth JudgeGrowth(const Readings& readings, double least_rise) {
  if (readings.size() < kFewestReadings || Duration(readings) <= 0) return {};
  least_rise = std::max(least_rise, 1.0);
  const Readings floor = FloorOf(WithoutLastTooth(readings, least_rise));
  if (Rise(floor) < least_rise) return {Shape::kFlat, 0, 0};

  // The low points of random noise sometimes form a rising line, more often among few readings. So
  // growth must exceed a margin that depends on the noise.
  const double noise =
      Swing(From(readings, 0.3)) * (0.4 + 25.0 / static_cast<double>(readings.size()));
  const double least_growth = std::max(least_rise, noise);
  if (const auto growth = GrowthOf(From(floor, 0.1), least_growth)) return *growth;
  const Readings second_half = From(floor, 0.5);
  if (const auto growth = GrowthOf(second_half, least_growth);
      growth && KeepsItsPace(second_half)) {
    return *growth;
  }

  if (Rise(floor) < least_growth) return {Shape::kFlat, 0, 0};
  const double settled_at = TimeOfShare(floor, 0.95);
  const bool has_settled = readings.back().seconds - settled_at >= 0.15 * Duration(readings);
  return {has_settled ? Shape::kLevelled : Shape::kUnsettled, 0, settled_at};
}

std::string_view ShapeName(Shape shape) {
  constexpr std::array<std::string_view, 9> kNames = {"too_short", "flat",   "levelled",
                                                      "unsettled", "steady", "steps",
                                                      "overhead",  "split",  "uncollected"};
  return kNames[static_cast<std::size_t>(shape)];
}

}  // namespace leakgate::model
