#pragma once

#include <string>

#include "cli/attach/target.hpp"
#include "model/profiles/profile.hpp"

namespace leakgate::cli {

// Names the frames of a snapshot that the agent has sent.
model::Profile NameSnapshot(const Target& target, const std::string& snapshot);

// As the first snapshot NAME.PID.NUMBER.heap that the folder lacks.
void StoreSnapshot(const Target& target, const std::string& folder, const std::string& snapshot);

// A report like that of `leakgate run`. The groups' kinds must be kLost or kJni.
void StoreReport(const Target& target, const std::string& folder, const model::Profile& lost);

// A heading with the total, and the largest `limit` groups of blocks and of JNI resources.
std::string DescribeGroups(const std::string& heading, const model::Profile& profile,
                           std::uint64_t limit);

}  // namespace leakgate::cli
