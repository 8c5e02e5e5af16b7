// Settings that a test makes for itself, under any test framework.
#pragma once

#include <leakgate/abi.h>

#include <cstdint>
#include <leakgate/library.hpp>
#include <string>

namespace leakgate {

// The current test fails only when it leaks more than this.
inline void SetThreshold([[maybe_unused]] std::uint64_t bytes) {
  LEAKGATE_CALL(leakgate_set_threshold(bytes));
}

// The current test is not checked. The summary and the report say so, and why.
inline void SkipCheck([[maybe_unused]] const std::string& reason) {
  LEAKGATE_CALL(leakgate_skip_check(reason.c_str()));
}

}  // namespace leakgate
