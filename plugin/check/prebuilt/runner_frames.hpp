#pragma once

// GoogleTest's frames lie where the test's frames were, so stale pointers in their unused slots
// would hide leaks, and the scan must leave them out. A stripped program has no names to find them
// by. They are found by comparing the stacks on which two events were sent.

#include <array>
#include <cstddef>
#include <optional>

#include "check/inspect/inspector.hpp"

namespace leakgate::check {

// The innermost frames of the calling thread.
struct EventStack {
  struct Call {
    runtime::Address stack_pointer;
    runtime::Address return_address;
  };
  std::array<Call, 32> calls{};
  std::size_t size = 0;
};

EventStack CaptureEventStack();

// The frame of the GoogleTest function that runs a scope, such as TestInfo::Run. It is found
// without symbols: the stacks of the scope's first and last events part in that function.
struct SenderFrame {
  runtime::Address return_address;  // Of the call that sends the second event.
  // Values for a `frame` in leakgate/abi.h. A scan from `below` includes this frame, and one from
  // `caller` leaves it out.
  const void* below;
  const void* caller;
};

// Nothing if the stacks could not be walked that far.
std::optional<SenderFrame> FindSender(const EventStack& first, const EventStack& second);

// The text of a scope's last event is allocated in that scope, and only GoogleTest's frames point
// to it. This keeps the blocks allocated for that event from being findings.
void ExcuseBlocksOfEvent(Inspector& inspector, const SenderFrame& sender);

}  // namespace leakgate::check
