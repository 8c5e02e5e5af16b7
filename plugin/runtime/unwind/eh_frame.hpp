#pragma once

// Reads the FrameRule for one call site from a module's .eh_frame section.

#include <array>
#include <cstdint>

#include "runtime/core/address.hpp"
#include "runtime/unwind/frame_rule.hpp"

namespace leakgate::runtime {

struct RuledCode {
  FrameRule rule{};
  Range code;  // The rule is in force for at least these addresses. It can be empty.
};

// Where the last long entry was left off. The function that registers a file's tests has thousands
// of calls, and reading its entry from the start for each would take quadratic time. Starts as
// zeroed memory.
struct FrameEntryBookmark {
  Address entry;
  Address call;
  Address position;
  std::array<std::uint64_t, 48> interpreter;
};

// The rule in force at `call`, by the frame description entry at `entry`, which describes the
// function that starts at `function`. Reads nothing outside `bounds`.
RuledCode ReadFrameRule(Range bounds, Address entry, Address function, Address call,
                        FrameEntryBookmark* bookmark = nullptr);

}  // namespace leakgate::runtime
