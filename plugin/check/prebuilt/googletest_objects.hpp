#pragma once

// What GoogleTest's event stream does not offer, done through its objects in memory. Their layout
// is the same from 1.12 to 1.18. Each function first proves that it has found the right object.
// Call them while GoogleTest is sending an event.

#include <leakgate/abi.h>

#include <cstddef>
#include <optional>

namespace leakgate::check {

// testing::TestPartResult::Type.
enum class AssertionType {
  kSuccess,
  kFailure,
  kFatalFailure,
  kSkip
};  // NOLINT(performance-enum-size)

// The type of the assertion that is being sent, or nothing if it is not found.
std::optional<AssertionType> FindAssertionType(int line, std::size_t message_size);

// Makes the current test fail, or else the run. That takes RTTI in GoogleTest. Without it, the
// failures are only printed.
void AddToResult(const leakgate_failure* failures);

// GoogleTest closes its stream when RUN_ALL_TESTS returns, and aborts if it has another event to
// send, from a second call or a late assertion. This makes that closing do nothing. It takes RTTI.
void KeepStreamOpen(int socket);

// Sets leakgate_bytes and leakgate_blocks, if RecordProperty has a symbol.
void RecordLeakProperties(const leakgate_failure& failure);

}  // namespace leakgate::check
