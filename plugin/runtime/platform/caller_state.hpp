#pragma once

#include <array>

#include "runtime/core/address.hpp"
#include "runtime/platform/processor.hpp"

namespace leakgate::runtime {

// What the callers of a function can still reach: the stack from here up, and the registers that
// survive a call.
struct CallerState {
  std::array<Address, kPreservedRegisters.size()> registers;
  Address stack_pointer;
};

// A register that the current function has already reused is in its frame, above the pointer.
[[gnu::always_inline]] inline void SaveCallerState(CallerState& state) {
  SavePreservedRegisters(&state);
}

}  // namespace leakgate::runtime
