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

// Makes the current test fail, or else the run. If GoogleTest's objects are not found, the failures
// are only printed.
void AddToResult(const leakgate_failure* failures);

// Makes the stream that is writing to `socket` use `descriptor` from now on, and never close it:
// GoogleTest would do so when RUN_ALL_TESTS returns, and abort on a second call or a late
// assertion. `port` is the pointer that it gave to getaddrinfo. False if the stream is not found.
bool RedirectStream(int socket, const char* port, int descriptor);

// The last listener is the first to hear of a test's end, so the others then see our failure. Call
// it during TestProgramStart. True if the stream has moved: that event is then sent again.
bool MoveStreamBehindOtherListeners();

// Sets leakgate_bytes and leakgate_blocks, if RecordProperty has a symbol.
void RecordLeakProperties(const leakgate_failure& failure);

}  // namespace leakgate::check
