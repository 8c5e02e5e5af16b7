#pragma once

#include <sys/syscall.h>

#include <type_traits>

#include "runtime/platform/processor.hpp"

namespace leakgate::runtime {

template <typename T>
long SystemCallArgument(T value) {
  if constexpr (std::is_null_pointer_v<T>) {
    return 0;
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

// For kernel.hpp alone. Failure is a negative error number.
template <typename... Arguments>
long SystemCall(long number, Arguments... arguments) {
  return EnterKernel(number, {SystemCallArgument(arguments)...});
}

constexpr bool IsSystemError(long result) { return result < 0 && result >= -4095; }

}  // namespace leakgate::runtime
