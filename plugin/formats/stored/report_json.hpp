#pragma once

#include <functional>
#include <string>

#include "model/values/report.hpp"

// The parts of a stored report, each as JSON on one line. docs/report.schema.json describes them.
namespace leakgate::formats {

std::string ProcessJson(const model::ProcessInfo& process);
// In pieces, because a scope can have any number of findings.
void WriteScopeJson(const model::ScopeResult& scope,
                    const std::function<void(const std::string&)>& write);
std::string TextJson(const std::string& text);

}  // namespace leakgate::formats
