#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/report.hpp"

namespace leakgate::formats {

// From GoogleTest's flags among `arguments`, or else from its variables.
std::optional<model::Shard> GoogleTestShard(const std::vector<std::string>& arguments);

// Adds what the system knows: all but the harness's settings. Throws model::InputError if
// LEAKGATE_SHARD is malformed.
model::ProcessInfo DescribeThisProcess(model::ProcessInfo process = {});

}  // namespace leakgate::formats
