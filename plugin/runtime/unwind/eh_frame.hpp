#pragma once

// Reads the FrameRule for one call site from a module's .eh_frame section.

#include "runtime/core/address.hpp"
#include "runtime/unwind/frame_rule.hpp"

namespace leakgate::runtime {

struct RuledCode {
  FrameRule rule{};
  Range code;  // The rule is in force for at least these addresses. It can be empty.
};

// The rule in force at `call`, by the frame description entry at `entry`, which describes the
// function that starts at `function`. Reads nothing outside `bounds`.
RuledCode ReadFrameRule(Range bounds, Address entry, Address function, Address call);

}  // namespace leakgate::runtime
