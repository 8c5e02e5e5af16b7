#pragma once

#include <cstdint>
#include <ctime>

#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {

using Nanoseconds = std::int64_t;
constexpr Nanoseconds kMillisecond = 1'000'000;
constexpr Nanoseconds kSecond = 1000 * kMillisecond;

inline Nanoseconds ReadClock(clockid_t clock = CLOCK_MONOTONIC) {
  const timespec time = kernel::Time(clock);
  return time.tv_sec * kSecond + time.tv_nsec;
}

inline timespec ToTimespec(Nanoseconds span) { return {span / kSecond, span % kSecond}; }

inline void Sleep(Nanoseconds span) { kernel::Sleep(ToTimespec(span)); }

}  // namespace leakgate::runtime
