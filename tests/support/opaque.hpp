#pragma once

namespace leakgate::support {

// The same value, about which the compiler may assume nothing.
template <typename T>
T Opaque(T value) {
  asm volatile("" : "+r"(value) : : "memory");
  return value;
}

}  // namespace leakgate::support
