#pragma once

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// The registers of a function at the moment of a call that it made.
struct CallSite {
  Address return_address;
  Address stack_pointer;
  Address frame_pointer;
};

// Where the current function was called from. Use it only in the hook itself, or in a function
// that is always inlined into the hook.
[[gnu::always_inline]] inline CallSite ThisCallSite() {
  const auto* frame = static_cast<const Address*>(__builtin_frame_address(0));
  return {AddressOf(__builtin_return_address(0)), AddressOf(frame + 2), frame[0]};
}

}  // namespace leakgate::runtime
