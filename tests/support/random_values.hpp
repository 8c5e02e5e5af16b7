// Numbers for a property that rapidcheck tries.
#pragma once

#include <rapidcheck.h>

#include <cstdint>

namespace leakgate::support {

template <typename T>
T Between(T least, T end) {
  return *rc::gen::resize(100, rc::gen::inRange<T>(least, end));
}

inline std::uint32_t Below(std::uint32_t end) {
  return *rc::gen::resize(100, rc::gen::inRange<std::uint32_t>(0, end));
}

}  // namespace leakgate::support
