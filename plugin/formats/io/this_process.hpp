#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/harnesses/harness.hpp"
#include "model/values/report.hpp"

namespace leakgate::formats {

// The last value of the setting's flag among `arguments` and in their flag files, or else its
// variable's.
std::string ValueOfSetting(const model::HarnessSetting& setting,
                           const std::vector<std::string_view>& flag_files,
                           const std::vector<std::string>& arguments);

// From the harness's flags among `arguments`, or else from its variables.
std::optional<model::Shard> ShardOf(const model::Harness& harness,
                                    const std::vector<std::string>& arguments);

// Both are empty if /proc does not tell.
std::filesystem::path ProgramFile();
std::string TargetOfDescriptor(int descriptor);

// Adds what the system knows: all but the harness's settings. Throws model::InputError if
// LEAKGATE_SHARD is malformed.
model::ProcessInfo DescribeThisProcess(model::ProcessInfo process = {});

}  // namespace leakgate::formats
