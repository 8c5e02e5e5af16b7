// Trims a stack to the frames of the user's own code.
#pragma once

#include <string>
#include <vector>

#include "model/harnesses/harness.hpp"
#include "model/values/frame.hpp"

namespace leakgate::model {

struct StackOutline {
  std::vector<const Frame*> frames;  // Those that UserFrames returns.
  bool has_user_frames = false;
  bool reaches_runner = false;      // The harness called the outermost of `frames`.
  const Harness* runner = nullptr;  // Whose runner that is.
};

StackOutline Outline(const Stack& frames);

// The user's frames, innermost first, ending at the test body or fixture function if there is one.
// A stack with no user frame keeps all its frames but the allocator's.
Stack UserFrames(const Stack& frames);

// A key that is equal for two stacks whose user frames look the same in a message.
std::string UserStackKey(const Stack& frames);

// A total order that is mostly that of time: where two stacks part, the earlier line comes first.
bool IsCalledBefore(const Stack& first, const Stack& second);

// `libcipher.so+0x1a2b`, for a frame that has no name.
std::string ModuleAndOffset(const Frame& frame);

// What the user's innermost frame called: "strdup", "operator new", "std::vector::push_back".
// Empty if the stack starts in the user's code.
std::string EntryName(const Stack& frames);

// The user's innermost frame if what it called has no name, or else null. EntryName then gives a
// function further in: without glibc's debug data, "malloc" for a call of fopen.
const Frame* CallerOfNameless(const Stack& frames);

// The innermost of the user's frames that has a file and a line, or null. Points into `frames`.
const Frame* UserLocation(const Stack& frames);

}  // namespace leakgate::model
