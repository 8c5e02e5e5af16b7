#pragma once

// What a test's failure, the gate and the views say about the baseline.

#include <string>
#include <string_view>
#include <vector>

#include "model/verdicts/verdict.hpp"

namespace leakgate::formats {

constexpr std::string_view kWasClean =
    "The baseline accepts this cause in other tests, but it was absent here.";
constexpr std::string_view kOnlyBytesGrew =
    "Only the bytes grew. If they vary, as a path's do, set \"blocks_only\": true in the entry.";

inline bool OnlyBytesExceed(const model::Amount& amount, const model::Amount& cap) {
  return amount.bytes > cap.bytes && amount.blocks <= cap.blocks;
}

// "64 bytes in 2 blocks", or "2 blocks of any size".
std::string DescribeCap(model::Kind kind, const model::Amount& cap);

// "xmalloc < Load"
std::string DescribeCauseNames(const std::vector<std::string>& names);

// Why the baseline does not accept the group, as indented lines. Empty if it has no fitting entry.
std::string BaselineLine(const model::JudgedFinding& group);

}  // namespace leakgate::formats
