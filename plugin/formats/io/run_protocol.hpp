#pragma once

// How `leakgate run` and the library in its processes talk. The command sets variables, and the
// processes append to one log. Both ends come from one build, so none of this is a stored format.

#include <cstdint>

namespace leakgate::formats {

constexpr const char* kRunLogVariable = "LEAKGATE_RUN";
constexpr const char* kSnapshotFolderVariable = "LEAKGATE_SNAPSHOT_DIR";
// "BYTES NANOSECONDS SIGNAL", with 0 for a trigger that is off. If set, counting starts at once.
constexpr const char* kSnapshotTriggersVariable = "LEAKGATE_TRIGGERS_RUN";

// Set by `leakgate test` only: the folders of system tools, with colons between them.
constexpr const char* kToolFoldersVariable = "LEAKGATE_TOOLS_PATH";
// See ctest_names.hpp. The name is empty until a test's first process fills it in for the others.
constexpr const char* kCTestFolderVariable = "LEAKGATE_CTEST_DIR";
constexpr const char* kCTestNameVariable = "LEAKGATE_CTEST_RUN";
// Set by a test process with the option `children`, which then takes the command's part.
constexpr const char* kParentOptionsVariable = "LEAKGATE_PARENT_RUN";

// A record of the log is the event's letter, a process id, a space, a text and a zero byte.
enum class RunEvent : std::uint8_t {
  kLoaded = 'L',      // A program has started with the library in it.
  kPassedOver = 'P',  // In place of kLoaded, if the program is not checked as a whole.
  kInCTest = 'C',     // The text names the CTest test.
  kForked = 'F',
  kExecutes = 'X',  // The text names the program. One kLoaded should follow each.
  kExecFailed = 'Y',
  kHasListener = 'T',
  kFailed = 'E',  // The text says what could not be done.
};

}  // namespace leakgate::formats
