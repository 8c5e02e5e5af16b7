#pragma once

#include <array>

#include "runtime/core/address.hpp"
#include "runtime/platform/processor.hpp"

namespace leakgate::runtime {

// Where a function's callers can hold pointers: the stack from `stack_pointer` up, and the
// callee-saved registers.
struct CallerState {
  std::array<Address, kPreservedRegisters.size()> registers;
  Address stack_pointer;
};

// If the current function has already reused a callee-saved register, the old value is saved in its
// frame, above the stack pointer, where a scan still finds it.
[[gnu::always_inline]] inline void SaveCallerState(CallerState& state) {
  SavePreservedRegisters(&state);
}

}  // namespace leakgate::runtime
