#pragma once

namespace leakgate::runtime {

[[gnu::always_inline]] inline bool Likely(bool condition) {
  return __builtin_expect(static_cast<long>(condition), 1) != 0;
}

[[gnu::always_inline]] inline bool Unlikely(bool condition) {
  return __builtin_expect(static_cast<long>(condition), 0) != 0;
}

}  // namespace leakgate::runtime
