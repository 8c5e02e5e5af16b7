#pragma once

#include <string>

#include "formats/io/palette.hpp"
#include "model/verdicts/summary.hpp"

namespace leakgate::formats {

struct GateTextOptions {
  Palette palette;
  std::string source_root;
  std::string accept_command;  // The `leakgate baseline` command for these inputs, quoted.
};

// Empty if no cause fails.
std::string DescribeFailingCauses(const model::Summary& summary, const GateTextOptions& options);

// The failing causes and the doubts in full, what passes as counts, and the verdict last.
std::string DescribeGate(const model::Summary& summary, const GateTextOptions& options);

// The verdict and its reason, in one line.
std::string DescribeVerdict(const model::Summary& summary);

}  // namespace leakgate::formats
