#pragma once

#include <string>
#include <vector>

#include "model/values/report.hpp"

namespace leakgate::model {

// The command that shows these findings of the scope again, unquoted. Empty if none is known.
std::vector<std::string> ReproduceCommand(const ProcessInfo& process, const ScopeResult& scope,
                                          const std::vector<const Finding*>& findings);

}  // namespace leakgate::model
