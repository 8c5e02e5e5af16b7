#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/platform/processor.hpp"

namespace leakgate::runtime {

enum class Tracking : std::uint8_t {
  kNotStarted,
  // No call has reached our malloc yet. Under a sanitizer or Valgrind none ever does, and then
  // every other hook keeps out of the way.
  kDormant,
  kOn,
  kOff,  // Final: tracking never comes back on.
};

enum class Unwinder : std::uint8_t {
  kFast,
  kBoost,
  kCompare,  // Runs both unwinders, and records a fault if they differ.
};

// When a scan takes its shortcuts. Only tests of leakgate ask for kNever, or for kAlways,
// which also holds each result against a full search.
enum class Shortcuts : std::uint8_t { kWhereTheyPay, kAlways, kNever };

// Stacks keep at least this many frames, so that a finding's fingerprint never depends on `depth`.
constexpr std::uint32_t kMinDepth = 64;

// Read by every hook, and written hardly ever.
struct alignas(64) Settings {
  std::atomic<Tracking> tracking{Tracking::kNotStarted};
  std::atomic<Unwinder> unwinder{kHasFastUnwinder ? Unwinder::kFast : Unwinder::kBoost};
  std::atomic<bool> zero_fill{true};
  std::atomic<bool> quarantine{true};   // Freed addresses wait for a sweep.
  std::atomic<bool> beside_jvm{false};  // A JVM has been loaded.
  std::atomic<bool> descriptors{false};
  std::atomic<bool> examines_every_free{false};
  std::atomic<Shortcuts> shortcuts{Shortcuts::kWhereTheyPay};
  std::atomic<bool> traces_scans{false};
  std::atomic<std::uint32_t> small_sizes{0};  // The small heap serves the sizes below this.
  std::atomic<std::uint32_t> accounts{0};     // How many users accounting/ has at present.
  std::atomic<std::uint32_t> depth{kMinDepth};
};

inline Settings settings;

[[gnu::always_inline]] inline bool IsTracking() {
  return settings.tracking.load(std::memory_order_relaxed) == Tracking::kOn;
}

}  // namespace leakgate::runtime
