#pragma once

#include <string>
#include <vector>

#include "model/values/frame.hpp"

namespace leakgate::model {

struct StackOutline {
  std::vector<const Frame*> frames;  // Those that UserFrames returns.
  bool has_user_frames = false;
  bool reaches_runner = false;  // The test framework called the last of them.
};

StackOutline Outline(const Stack& frames);

// The user's frames, innermost first. It ends at the test body or fixture method when there is
// one. A stack without a frame of the user's keeps everything but the allocator's.
Stack UserFrames(const Stack& frames);

// Equal for two stacks that look the same once they are trimmed.
std::string UserStackKey(const Stack& frames);

// `libcipher.so+0x1a2b`, for a frame that has no name.
std::string ModuleAndOffset(const Frame& frame);

// What the user's innermost frame called: "strdup", "operator new", "std::vector::push_back".
// Empty if the stack starts in the user's code.
std::string EntryName(const Stack& frames);

// The innermost of the user's frames that has a file and a line, or null. Points into `frames`.
const Frame* UserLocation(const Stack& frames);

}  // namespace leakgate::model
