#pragma once

#include <string_view>

#include "model/profiles/profile.hpp"

namespace leakgate::model {

// What stands in place of a path, and of a class.
constexpr std::string_view kNoStrongPath = "(no strong path)";
constexpr std::string_view kPathCutOff = "(path is cut off)";
constexpr std::string_view kNativeMemory = "(native memory)";

// The innermost frame of a stack of Java objects.
Frame ClassFrame(std::string_view name);

// Makes the objects that others retain parts of those others' group, so that 5,000 listeners with a
// buffer each read as 5,000 listeners. The group counts only its own class's objects, but all the
// bytes. Objects with no strong path become parts of an empty group, which no view lists.
// In a difference it goes by the changes, so it must follow Diff.
void GatherRetainedObjects(Profile& profile);

}  // namespace leakgate::model
