#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/harnesses/harness.hpp"
#include "model/values/report.hpp"

namespace leakgate::formats {

// From the harness's flags among `arguments`, or else from its variables.
std::optional<model::Shard> ShardOf(const model::Harness& harness,
                                    const std::vector<std::string>& arguments);

// Adds what the system knows: all but the harness's settings. Throws model::InputError if
// LEAKGATE_SHARD is malformed.
model::ProcessInfo DescribeThisProcess(model::ProcessInfo process = {});

}  // namespace leakgate::formats
